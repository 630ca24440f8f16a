package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// transact runs f in a transaction that holds the write lock throughout. A
// power cut may undo it, but only whole.
func (s *Store) transact(f func(*sql.Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inTx(f)
}

// durably is transact for what must be on the disk before anyone is told of it.
func (s *Store) durably(f func(*sql.Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx := context.Background()
	if _, err := s.conn.ExecContext(ctx, `PRAGMA synchronous = FULL`); err != nil {
		return s.explain(err)
	}
	defer s.conn.ExecContext(ctx, `PRAGMA synchronous = NORMAL`) //nolint:errcheck // staying FULL is only slower
	return s.inTx(f)
}

func (s *Store) inTx(f func(*sql.Tx) error) error {
	tx, err := s.conn.BeginTx(context.Background(), nil)
	if err == nil {
		if err = f(tx); err == nil {
			err = tx.Commit()
		}
		_ = tx.Rollback() // nothing to do after a commit
	}
	return s.explain(err)
}

// explain adds what to do about an error that is SQLite's.
func (s *Store) explain(err error) error {
	if _, ok := errors.AsType[*sqlite.Error](err); ok {
		return s.Home.Unusable(err)
	}
	return err
}

func (s *Store) exec(query string, args ...any) (sql.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	result, err := s.conn.ExecContext(context.Background(), query, args...)
	return result, s.explain(err)
}

// changed turns an UPDATE whose guard matched no row into ErrMoved.
func changed(result sql.Result, err error) error {
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 {
		return ErrMoved
	}
	return nil
}

// all reads every row of a query.
func all[T any](s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for try := 0; ; try++ {
		rows, err := s.conn.QueryContext(context.Background(), query, args...)
		found, err := collect(rows, err, scan)
		// A reader that may not write must let a writer finish rebuilding the WAL's index.
		if dbErr := new(sqlite.Error); try < 200 && errors.As(err, &dbErr) && dbErr.Code() == sqlite3.SQLITE_READONLY_RECOVERY {
			time.Sleep(time.Millisecond)
			continue
		}
		return found, s.explain(err)
	}
}

func collect[T any](rows *sql.Rows, err error, scan func(*sql.Rows) (T, error)) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var found []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		found = append(found, item)
	}
	return found, rows.Err()
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// one reads a single value, and returns sql.ErrNoRows if there is none.
func one[T any](s *Store, query string, args ...any) (value T, err error) {
	found, err := all(s, scanValue[T], query, args...)
	if err == nil && len(found) == 0 {
		err = sql.ErrNoRows
	}
	if err != nil {
		return value, err
	}
	return found[0], nil
}
