// Package store keeps jobs in one SQLite database per user. It holds every
// SQL statement, and names every path in the state folder.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"sync"

	"modernc.org/sqlite"

	"subagy/internal/job"
	"subagy/internal/proc"
)

// Migrations are numbered and only ever add, since a supervisor may outlive an upgrade.
//
//go:embed migrations/*.sql
var migrations embed.FS

// ErrNoJob means that no job has the id.
var ErrNoJob = errors.New("no such job")

// ErrMoved means that a job was no longer in the state that a change started from.
var ErrMoved = errors.New("the job has changed state")

// Store is an open database. It is safe for concurrent use.
type Store struct {
	Home     Home
	ReadOnly bool // the state folder cannot be written, or does not exist yet

	mu       sync.Mutex
	db       *sql.DB
	conn     *sql.Conn
	version1 bool // it has not been migrated, since it is read-only
}

// Create opens the store for writing, making it if need be.
func Create(home Home) (*Store, error) {
	if err := home.create(); err != nil {
		return nil, home.Unusable(err)
	}
	return open(home, home.database(), false)
}

// Open opens the store for reading, and for writing where it may. If there is
// none it makes nothing and returns an empty one.
func Open(home Home) (*Store, error) {
	info, err := os.Stat(home.database())
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return open(home, inMemory, true)
	}
	if err := home.claimHost(); err != nil { // even to read it would not be safe
		return nil, err
	}
	if s, err := Create(home); err == nil {
		return s, nil
	}
	// The folder is read-only or its disk is full. Writable says so to whoever needs to write.
	s, err := open(home, home.database(), true)
	if errors.Is(err, errUnmade) {
		return open(home, inMemory, true)
	}
	return s, err
}

// MakeWritable opens a read-only store again, for writing. If that fails it stays as it was.
func (s *Store) MakeWritable() error {
	if !s.ReadOnly {
		return nil
	}
	s.Close() // first, since connections in one process share SQLite's locks and index
	opened, err := Create(s.Home)
	if err != nil {
		opened, _ = Open(s.Home) // the first error is the one to report
	}
	if opened != nil {
		s.db, s.conn, s.ReadOnly, s.version1 = opened.db, opened.conn, opened.ReadOnly, opened.version1
	}
	return err
}

const inMemory = ":memory:"

var errUnmade = errors.New("the store has no tables yet")

// create makes the database private before SQLite would make it readable. It
// must not run while this process has the file open: closing any descriptor of
// a file drops SQLite's locks on it.
func (h Home) create() error {
	if err := os.MkdirAll(h.join("locks"), 0o700); err != nil {
		return err
	}
	if err := h.claimHost(); err != nil {
		return err
	}
	f, err := os.OpenFile(h.database(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// Unusable explains an error in reading or writing the state folder.
func (h Home) Unusable(err error) error {
	if _, explained := errors.AsType[*job.Error](err); explained {
		return err
	}
	return job.Errorf(job.ExitFailure, "cannot use the state folder %s: %v", h, err).
		Hintf("Check that it can be written and that its disk has room, or set XDG_STATE_HOME to another place.")
}

func open(home Home, path string, readOnly bool) (*Store, error) {
	s := &Store{Home: home, ReadOnly: readOnly}
	// Immediate transactions queue up; deferred ones fail when they meet.
	dsn := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_txlock=immediate&_busy_timeout=30000&_foreign_keys=1"
	if path == inMemory {
		dsn = path
	} else if readOnly {
		dsn += "&mode=ro&readonly_shm=1"
	}

	var err error
	if s.db, err = sql.Open("sqlite", dsn); err != nil {
		return nil, home.Unusable(err)
	}
	if s.conn, err = s.db.Conn(context.Background()); err == nil {
		err = s.ready(path)
	}
	if err == nil {
		return s, nil
	}
	s.Close()
	if errors.Is(err, errUnmade) {
		return nil, err
	}
	return nil, home.Unusable(err)
}

func (s *Store) ready(path string) error {
	if path == inMemory {
		return s.migrate()
	}
	if s.ReadOnly {
		version, err := one[int](s, `PRAGMA user_version`)
		if err == nil && version == 0 {
			return errUnmade
		} else if err == nil && version == 1 {
			s.version1 = true
		}
		return err
	}
	// A reader that may not write needs the WAL's files to be there. Kept, the
	// WAL would grow without bound but for the size limit.
	err := s.conn.Raw(func(conn any) error {
		_, err := conn.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	})
	if err != nil {
		return err
	}
	if _, err := s.exec(`PRAGMA journal_size_limit = 0; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON`); err != nil {
		return err
	}
	if todo, err := s.unapplied(); err != nil || len(todo) == 0 {
		return err
	}
	lock, err := proc.Acquire(s.Home.Lock("store", "migrate")) // changing the journal mode ignores the busy timeout
	if err != nil {
		return err
	}
	defer lock.Release()
	mode, err := one[string](s, `PRAGMA journal_mode = WAL`)
	if err == nil && mode != "wal" {
		err = errors.New("its file system does not support SQLite's WAL mode")
	}
	if err != nil {
		return err
	}
	return s.migrate()
}

func (s *Store) unapplied() ([]fs.DirEntry, error) {
	files, _ := migrations.ReadDir("migrations") // embedded, and sorted by name
	version, err := one[int](s, `PRAGMA user_version`)
	return files[min(version, len(files)):], err
}

func (s *Store) migrate() error {
	todo, err := s.unapplied()
	if err != nil {
		return err
	}
	for _, file := range todo {
		var number int
		script, _ := migrations.ReadFile("migrations/" + file.Name())
		if _, err := fmt.Sscanf(file.Name(), "%d_", &number); err != nil {
			return err
		}
		err := s.durably(func(tx *sql.Tx) error {
			_, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", script, number))
			return err
		})
		if err != nil {
			return fmt.Errorf("migration %s: %w", file.Name(), err)
		}
	}
	return nil
}

// Close closes the database. It may be called twice.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil {
		s.conn.Close()
	}
	s.db.Close()
}

// Leave is Close for a process that is about to exit while someone waits for
// it. Closing moves the WAL into the database, which takes two syncs now and
// two more at the next write; so a short WAL is left for a supervisor to move.
func (s *Store) Leave() {
	const short = 128 << 10
	if wal, err := os.Stat(s.Home.database() + "-wal"); err != nil || wal.Size() > short {
		s.Close()
	}
}
