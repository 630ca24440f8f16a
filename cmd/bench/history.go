package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// copyRecord brings a subject that has one job on record to n, by copying that job.
func (s *subject) copyRecord(t task, n int) {
	defer s.flush()
	if _, err := os.Stat(filepath.Join(s.repo, ".subagy", "jobs", t.id)); err == nil {
		s.copyFolder(t.id, n-1)
		return
	}
	db := must(sql.Open("sqlite", filepath.Join(s.home, ".local", "state", "sub-agy", "jobs.db")+"?_busy_timeout=30000"))
	defer db.Close()
	must(db.Exec(replicate, t.id, n-1))
}

// replicate adds ?2 copies of the record of job ?1 under new ids, with no folder or branch.
const replicate = `BEGIN IMMEDIATE;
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
	DROP TABLE copies;
	COMMIT`

// copyFolder serves a peer that keeps a folder for each job in the project.
func (s *subject) copyFolder(id string, copies int) {
	for _, name := range []string{"meta.json", "result.json"} {
		text := string(must(os.ReadFile(filepath.Join(s.repo, ".subagy", "jobs", id, name))))
		for i := range copies {
			twin := fmt.Sprintf("j-20200101-000000-%04x", i)
			s.write(filepath.Join("project", ".subagy", "jobs", twin, name), strings.ReplaceAll(text, id, twin))
		}
	}
}
