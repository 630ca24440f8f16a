package store

import "database/sql"

// Replicate adds n copies of a finished job's record under new ids. It gives
// benchmarks a long history in one transaction, and makes no folder or branch.
func (s *Store) Replicate(id string, n int) error {
	return s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			CREATE TEMP TABLE copies AS
				WITH RECURSIVE counter(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM counter WHERE i < ?2)
				SELECT jobs.* FROM jobs, counter WHERE id = ?1 AND finished_at > 0 AND i <= ?2;
			UPDATE copies SET seq = rowid + (SELECT max(seq) FROM jobs);
			UPDATE copies SET id = strftime('j-%Y%m%d-%H%M%S-', '2020-01-01', seq || ' minutes') || printf('%04x', seq % 65536);
			UPDATE copies SET work = replace(work, ?1, id);
			INSERT INTO jobs SELECT * FROM copies;
			INSERT INTO specs (job, spec) SELECT copies.seq, spec FROM copies, specs
				WHERE job = (SELECT seq FROM jobs WHERE id = ?1);
			INSERT INTO rounds (job, number, round) SELECT copies.seq, number, rounds.round FROM copies, rounds
				WHERE job = (SELECT seq FROM jobs WHERE id = ?1);
			DROP TABLE copies`, id, n)
		return err
	})
}
