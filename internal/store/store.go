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

	mu   sync.Mutex
	db   *sql.DB
	conn *sql.Conn
}

// Create opens the store for writing, making it if need be.
func Create(home Home) (*Store, error) {
	err := os.MkdirAll(home.join("locks"), 0o700)
	if err == nil {
		err = touch(home.database())
	}
	if err != nil {
		return nil, home.Unusable(err)
	}
	return open(home, home.database(), false)
}

// Open opens the store for reading, and for writing where it may. If there is
// none it makes nothing and returns an empty one.
func Open(home Home) (*Store, error) {
	info, err := os.Stat(home.database())
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return open(home, ":memory:", true)
	}
	return open(home, home.database(), touch(home.database()) != nil)
}

// touch makes the database private before SQLite would make it readable. It
// must not run while this process has the file open: closing any descriptor of
// a file drops SQLite's locks on it.
func touch(path string) error {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// Unusable explains an error in reading or writing the state folder.
func (h Home) Unusable(err error) error {
	return job.Errorf(job.ExitFailure, "cannot use the state folder %s: %v", h, err).
		Hintf("Check that it can be written and that its disk has room, or set XDG_STATE_HOME to another place.")
}

func open(home Home, path string, readOnly bool) (*Store, error) {
	s := &Store{Home: home, ReadOnly: readOnly}
	inMemory := path == ":memory:"
	// Immediate transactions queue up; deferred ones fail when they meet.
	dsn := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_txlock=immediate&_busy_timeout=30000&_foreign_keys=1"
	if inMemory {
		dsn = path
	} else if readOnly {
		dsn += "&mode=ro"
	}

	var err error
	if s.db, err = sql.Open("sqlite", dsn); err != nil {
		return nil, home.Unusable(err)
	}
	if s.conn, err = s.db.Conn(context.Background()); err == nil {
		err = s.ready(inMemory)
	}
	if err != nil {
		s.Close()
		return nil, home.Unusable(err)
	}
	return s, nil
}

func (s *Store) ready(inMemory bool) error {
	if inMemory {
		return s.migrate()
	}
	if s.ReadOnly {
		return nil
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
	if _, err := s.exec(`PRAGMA journal_size_limit = 0; PRAGMA synchronous = NORMAL`); err != nil {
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
