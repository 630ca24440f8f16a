package store

import (
	"database/sql"
	"encoding/json"
	"strconv"

	"subagy/internal/job"
)

// MaxWaiting is how many jobs of a project may wait at once.
const MaxWaiting = 256

// ErrFull means that MaxWaiting are waiting already.
var ErrFull error = &job.Error{
	Code: job.ExitFailure, Message: "the queue is full: at most " + strconv.Itoa(MaxWaiting) + " jobs of a project may wait",
	Hint: "Wait for some to finish (sub-agy watch --any), or cancel some.",
}

// Entry is a job with all that is stored of it at dispatch.
type Entry struct {
	Job   *job.Job
	Spec  *job.Spec
	Round *job.Round
}

// toJSON encodes one of our own plain types, which cannot fail.
func toJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// Insert adds queued jobs of one project, all or none. Those with a Place join
// the line in order.
func (s *Store) Insert(entries []Entry) error {
	return s.durably(func(tx *sql.Tx) error {
		for _, e := range entries {
			j := e.Job
			if err := admit(tx, j); err != nil {
				return err
			}
			_, err := tx.Exec(`
				INSERT INTO jobs (id, kind, mode, title, agent, state, round, project, root, dir, session,
					owner, place, ticket, quota, created_at, work, progress, parent, harvested)
				VALUES (?, ?, ?, ?, ?, 'queued', 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				j.ID, j.Kind, j.Mode, j.Title, j.Agent, j.Project, j.Root, j.Dir, j.Session,
				j.Owner, j.Place, j.Ticket, j.Quota, micros(j.CreatedAt), toJSON(j.Work), toJSON(j.Progress), j.Parent, j.Parent != "")
			if err != nil {
				return err
			}
			if _, err := tx.Exec(`INSERT INTO specs VALUES (last_insert_rowid(), ?)`, toJSON(e.Spec)); err != nil {
				return err
			}
			if err := putRound(tx, j.ID, e.Round); err != nil {
				return err
			}
			for _, need := range j.Work.After {
				if err := putNeed(tx, j.ID, need.ID); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// admit gives j its ticket if it has a Place, and a Position that counts the
// running jobs too, or refuses it because too many are waiting.
func admit(tx *sql.Tx, j *job.Job) error {
	var waiting, inLine int
	var last int64
	err := tx.QueryRow(`
		SELECT count(*) FILTER (WHERE state = 'queued'), count(*) FILTER (WHERE place != ''), ifnull(max(ticket), 0)
		FROM jobs INDEXED BY jobs_active WHERE project = ? AND finished_at = 0 AND id != ?`, j.Project, j.ID).Scan(&waiting, &inLine, &last)
	if err != nil {
		return err
	}
	j.Ticket, j.Position = 0, 0
	if waiting >= MaxWaiting && (j.Place != "" || j.Work.AwaitsJobs()) {
		return ErrFull
	}
	if j.Place != "" {
		j.Ticket, j.Position = last+1, inLine+1
	}
	return nil
}

func putRound(tx *sql.Tx, id string, r *job.Round) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO rounds SELECT seq, ?, ? FROM jobs WHERE id = ?`, r.Number, toJSON(r), id)
	for _, problem := range r.Judgement.Problems {
		if err == nil && problem.From != "" {
			err = putNeed(tx, id, problem.From)
		}
	}
	return err
}

func putNeed(tx *sql.Tx, id, needed string) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO needs SELECT ?, seq FROM jobs WHERE id = ?`, needed, id)
	return err
}

func putSpec(tx *sql.Tx, j *job.Job, spec *job.Spec) error {
	_, err := tx.Exec(`UPDATE jobs SET title = ?2 WHERE id = ?1; UPDATE specs SET spec = ?3 WHERE job = (SELECT seq FROM jobs WHERE id = ?1)`,
		j.ID, j.Title, toJSON(spec))
	return err
}

// Amend replaces what a job is asked, and its title.
func (s *Store) Amend(j *job.Job, spec *job.Spec) error {
	return s.durably(func(tx *sql.Tx) error { return putSpec(tx, j, spec) })
}

// Reopen queues a finished job for the round after its last, under the Owner,
// Place, Session and Spec that it now has.
func (s *Store) Reopen(e Entry) error {
	j, next := e.Job, e.Round
	return s.durably(func(tx *sql.Tx) error {
		if err := admit(tx, j); err != nil {
			return err
		}
		err := changed(tx.Exec(`
			UPDATE jobs SET state = 'queued', round = ?1, owner = ?2, place = ?3, ticket = ?4, session = ?5, work = ?6, progress = ?7,
				quota = ?9, held_until = 0, cancel = 0, started_at = 0, finished_at = 0, harvested = (parent != ''), cleaned = 0
			WHERE id = ?8 AND finished_at > 0 AND round = ?1 - 1`,
			next.Number, j.Owner, j.Place, j.Ticket, j.Session, toJSON(j.Work), toJSON(j.Progress), j.ID, j.Quota))
		if err != nil {
			return err
		}
		if err := putSpec(tx, j, e.Spec); err != nil {
			return err
		}
		j.State, j.Round = job.Queued, next.Number
		return putRound(tx, j.ID, next)
	})
}

// owned guards every change that a job's supervisor makes.
const owned = ` WHERE id = ? AND owner = ? AND finished_at = 0`

// Note stores an active job's Work and Progress, with these of its rounds.
func (s *Store) Note(j *job.Job, rounds ...*job.Round) error {
	return s.transact(func(tx *sql.Tx) error {
		err := changed(tx.Exec(`UPDATE jobs SET round = ?, agent = ?, quota = ?, work = ?, progress = ?`+owned,
			j.Round, j.Agent, j.Quota, toJSON(j.Work), toJSON(j.Progress), j.ID, j.Owner))
		for _, round := range rounds {
			if err == nil {
				err = putRound(tx, j.ID, round)
			}
		}
		return err
	})
}

// Finish gives an active job the final state of its last round.
func (s *Store) Finish(j *job.Job, last *job.Round) error {
	return s.durably(func(tx *sql.Tx) error {
		err := changed(tx.Exec(`UPDATE jobs SET state = ?, finished_at = ?, held_until = 0, harvested = ?, work = ?, progress = ?`+owned,
			last.State, micros(last.FinishedAt), j.Harvested, toJSON(j.Work), toJSON(j.Progress), j.ID, j.Owner))
		if err != nil {
			return err
		}
		return putRound(tx, j.ID, last)
	})
}

// Revise replaces the last round of a finished job, whose verdict has changed
// though its commit has not. It fails if the job has been reopened.
func (s *Store) Revise(j *job.Job, last *job.Round) error {
	return s.durably(func(tx *sql.Tx) error {
		err := changed(tx.Exec(`UPDATE jobs SET progress = ? WHERE id = ? AND round = ? AND finished_at > 0`, toJSON(j.Progress), j.ID, last.Number))
		if err != nil {
			return err
		}
		return putRound(tx, j.ID, last)
	})
}

// AddLandings notes, by job id, the commits that `land` has made.
func (s *Store) AddLandings(landings map[string]job.Landing) error {
	return s.durably(func(tx *sql.Tx) error {
		for id, landing := range landings {
			_, err := tx.Exec(`UPDATE jobs SET work = json_insert(json_insert(work, '$.landings', json('[]')), '$.landings[#]', json(?)) WHERE id = ?`, toJSON(landing), id)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// NoteSize records how much of the disk a finished job's worktree takes.
func (s *Store) NoteSize(id string, bytes int64) error {
	_, err := s.exec(`UPDATE jobs SET work = json_set(work, '$.size', ?) WHERE id = ? AND finished_at > 0 AND json_valid(work)`, bytes, id)
	return err
}

// RequestCancel flags an active job for its supervisor to stop.
func (s *Store) RequestCancel(j *job.Job) error {
	return changed(s.exec(`UPDATE jobs SET cancel = 1`+owned, j.ID, j.Owner))
}

// Harvest notes that the result of j's current round has been read.
func (s *Store) Harvest(j *job.Job) error {
	_, err := s.exec(`UPDATE jobs SET harvested = 1 WHERE id = ? AND round = ? AND finished_at > 0 AND harvested = 0`, j.ID, j.Round)
	return err
}

// Announce notes that a Stop hook blocks for these jobs' current rounds, and
// returns those that no other hook got to first.
func (s *Store) Announce(jobs []*job.Job) (first []*job.Job, err error) {
	err = s.transact(func(tx *sql.Tx) error {
		for _, j := range jobs {
			result, err := tx.Exec(`UPDATE jobs SET announced = ?1 WHERE id = ?2 AND announced < ?1`, j.Round, j.ID)
			if err != nil {
				return err
			}
			if changed(result, nil) == nil {
				first = append(first, j)
			}
		}
		return nil
	})
	return first, err
}

// MarkCleaned notes that a finished job's worktree is gone, which also dismisses it.
func (s *Store) MarkCleaned(j *job.Job) error {
	return changed(s.exec(`UPDATE jobs SET cleaned = 1, harvested = 1, work = ? WHERE id = ? AND finished_at > 0`, toJSON(j.Work), j.ID))
}

// Delete drops a job's record.
func (s *Store) Delete(id string) error {
	_, err := s.exec(`DELETE FROM jobs WHERE id = ?`, id)
	return err
}

// Scrub rewrites the database and empties its WAL, so that neither holds a trace of deleted records.
func (s *Store) Scrub() error {
	_, err := s.exec(`VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}

// Relocate moves a project's jobs to where its repository now is. Checkouts
// at or under oldRoot moved with it, to newRoot.
func (s *Store) Relocate(oldProject, newProject, oldRoot, newRoot string) error {
	return s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			UPDATE jobs SET root = ?3 || substr(root, length(?2) + 1), dir = ?3 || substr(dir, length(?2) + 1)
			WHERE project = ?1 AND substr(root || '/', 1, length(?2) + 1) = ?2 || '/'`, oldProject, oldRoot, newRoot)
		if err == nil {
			_, err = tx.Exec(`UPDATE jobs SET project = ?2 WHERE project = ?1; UPDATE OR REPLACE gates SET project = ?2 WHERE project = ?1`, oldProject, newProject)
		}
		return err
	})
}
