package store

import "database/sql"

// Gate is a repository's review gate, which is on if it has one.
type Gate struct {
	Project  string
	Strict   bool   // a reviewer's failure blocks the stop too
	Reviewed string // digest of the last diff that was reviewed
}

// Gates returns every gate that is on.
func (s *Store) Gates() ([]Gate, error) {
	return all(s, func(rows *sql.Rows) (g Gate, err error) {
		err = rows.Scan(&g.Project, &g.Strict, &g.Reviewed)
		return g, err
	}, `SELECT project, strict, reviewed FROM gates`)
}

// PutGate turns a gate on, or updates it.
func (s *Store) PutGate(g Gate) error {
	_, err := s.exec(`INSERT OR REPLACE INTO gates VALUES (?, ?, ?)`, g.Project, g.Strict, g.Reviewed)
	return err
}

// DeleteGate turns a project's gate off.
func (s *Store) DeleteGate(project string) error {
	_, err := s.exec(`DELETE FROM gates WHERE project = ?`, project)
	return err
}
