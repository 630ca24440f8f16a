package store

import (
	"database/sql"
)

// BaseCheck is how a check fared on a base commit.
type BaseCheck struct {
	Passed bool
	Fault  string // what kept it from running properly, if anything did
}

// BaseCheck returns what was remembered under key, or nil.
func (s *Store) BaseCheck(key string) (*BaseCheck, error) {
	found, err := all(s, func(rows *sql.Rows) (c BaseCheck, err error) {
		err = rows.Scan(&c.Passed, &c.Fault)
		return c, err
	}, `SELECT passed, fault FROM base_checks WHERE key = ?`, key)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// PutBaseCheck remembers c under key.
func (s *Store) PutBaseCheck(key string, c BaseCheck) error {
	_, err := s.exec(`INSERT OR REPLACE INTO base_checks VALUES (?, ?, ?)`, key, c.Passed, c.Fault)
	return err
}
