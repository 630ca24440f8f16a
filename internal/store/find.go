package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"subagy/internal/job"
)

const selectJobs = `
	SELECT id, kind, mode, title, agent, state, round, project, root, dir, session, parent,
		owner, place, ticket, quota, held_until, cancel,
		created_at, started_at, finished_at, harvested, cleaned, work, progress,
		CASE WHEN state = 'queued' AND ticket > 0 THEN (
			SELECT count(*) FROM jobs ahead INDEXED BY jobs_active
			WHERE ahead.finished_at = 0 AND ahead.project = jobs.project
				AND ahead.ticket BETWEEN 1 AND jobs.ticket AND ahead.state = 'queued'
		) ELSE 0 END
	FROM jobs `

func scanJob(rows *sql.Rows) (*job.Job, error) {
	var j job.Job
	var held, created, started, finished int64
	var work, progress sql.RawBytes
	err := rows.Scan(&j.ID, (*string)(&j.Kind), (*string)(&j.Mode), &j.Title, &j.Agent, (*string)(&j.State), &j.Round,
		&j.Project, &j.Root, &j.Dir, &j.Session, &j.Parent, &j.Owner, &j.Place, &j.Ticket, &j.Quota, &held, &j.CancelRequested,
		&created, &started, &finished, &j.Harvested, &j.Cleaned, &work, &progress, &j.Position)
	if err != nil {
		return nil, err
	}
	j.HeldUntil, j.CreatedAt, j.StartedAt, j.FinishedAt = fromMicros(held), fromMicros(created), fromMicros(started), fromMicros(finished)
	// One damaged record must neither hide the others nor pass for a good one.
	if err := errors.Join(json.Unmarshal(work, &j.Work), json.Unmarshal(progress, &j.Progress)); err != nil {
		problem := Damaged(j.ID, err)
		j.Progress = job.Progress{Failure: &job.Failure{Reason: job.Crashed, Message: problem.Message, Hint: problem.Hint}}
		if !j.State.Active() {
			j.State = job.Errored
		}
	}
	return &j, nil
}

// Damaged explains a record that cannot be read.
func Damaged(id string, err error) *job.Error {
	return job.Errorf(job.ExitFailure, "the record of job %s is damaged: %v", id, err).
		Hintf("Its work is on the branch %s%s. Drop the record with: sub-agy cleanup %[2]s --purge --force", job.BranchPrefix, id)
}

func fromMicros(us int64) time.Time {
	if us == 0 {
		return time.Time{}
	}
	return time.UnixMicro(us).UTC()
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func (s *Store) jobs(where string, args ...any) ([]*job.Job, error) {
	query := selectJobs + where
	if s.version1 { // which has no candidates, and no such column
		query = strings.ReplaceAll(query, " parent", " ''")
	}
	return all(s, scanJob, query, args...)
}

func (s *Store) firstJob(where string, args ...any) (*job.Job, error) {
	found, err := s.jobs(where+` LIMIT 1`, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNoJob
	}
	return found[0], nil
}

// Job returns the job with this whole id, or ErrNoJob.
func (s *Store) Job(id string) (*job.Job, error) { return s.firstJob(`WHERE id = ?`, id) }

// Ending returns the first few of a project's jobs whose id ends so.
func (s *Store) Ending(project, ending string) ([]*job.Job, error) {
	const match = ` project = ?1 AND substr(id, -length(?2)) = ?2 ORDER BY seq DESC LIMIT 10`
	if len(ending) >= 4 {
		return s.jobs(`INDEXED BY jobs_by_ending WHERE substr(id, -4) = substr(?2, -4) AND`+match, project, ending)
	}
	return s.jobs(`WHERE`+match, project, ending)
}

// Latest returns a project's n newest jobs, newest first.
func (s *Store) Latest(project string, n int) ([]*job.Job, error) {
	return s.jobs(`WHERE project = ? AND parent = '' ORDER BY seq DESC LIMIT ?`, project, n)
}

// LatestOf returns the newest job of a kind that a session made in a project, or ErrNoJob.
func (s *Store) LatestOf(project, session string, kind job.Kind) (*job.Job, error) {
	return s.firstJob(`WHERE project = ? AND session = ? AND kind = ? ORDER BY seq DESC`, project, session, kind)
}

// All returns a project's jobs, oldest first, as do the queries below. None of
// them returns a candidate, which is stored as harvested.
func (s *Store) All(project string) ([]*job.Job, error) {
	return s.jobs(`WHERE project = ? AND parent = '' ORDER BY seq`, project)
}

// InState returns a project's jobs that are in the state, or are still active.
func (s *Store) InState(project string, state job.State) ([]*job.Job, error) {
	if state.Active() {
		return s.Active(project)
	}
	return s.jobs(`INDEXED BY jobs_by_state WHERE project = ? AND state IN (?, 'queued', 'running') AND parent = '' ORDER BY seq`, project, state)
}

// Active returns a project's queued and running jobs.
func (s *Store) Active(project string) ([]*job.Job, error) {
	return s.jobs(`INDEXED BY jobs_active WHERE project = ? AND finished_at = 0 AND parent = '' ORDER BY seq`, project)
}

// Unharvested returns a project's jobs that are active, or whose result nobody has read.
func (s *Store) Unharvested(project string) ([]*job.Job, error) {
	return s.jobs(`INDEXED BY jobs_open WHERE project = ? AND harvested = 0 ORDER BY seq`, project)
}

// under matches a job dispatched in or below the folder ?1; '0' follows '/'.
const under = `dir >= ?1 AND dir < rtrim(?1, '/') || '0' AND (dir = ?1 OR dir >= rtrim(?1, '/') || '/')`

// UnharvestedUnder is Unharvested for every job dispatched in or below dir.
func (s *Store) UnharvestedUnder(dir string) ([]*job.Job, error) {
	return s.jobs(`INDEXED BY jobs_open WHERE harvested = 0 AND `+under+` ORDER BY seq`, dir)
}

// Unannounced returns the unharvested jobs whose current round no Stop hook has
// blocked for: those of session, and those with no session in or below dir.
func (s *Store) Unannounced(session, dir string) ([]*job.Job, error) {
	const fresh = `SELECT seq FROM jobs INDEXED BY jobs_unannounced WHERE harvested = 0 AND announced < round AND `
	return s.jobs(`WHERE seq IN (`+fresh+`session = ?2 AND ?2 != '' UNION `+fresh+`session = '' AND `+under+`) ORDER BY seq`, dir, session)
}

// Uncleaned returns a project's jobs that still have a worktree.
func (s *Store) Uncleaned(project string) ([]*job.Job, error) {
	return s.jobs(`INDEXED BY jobs_uncleaned WHERE project = ? AND cleaned = 0 AND mode = 'worktree' AND parent = '' ORDER BY seq`, project)
}

// FinishedBefore returns a project's jobs that ended before t.
func (s *Store) FinishedBefore(project string, t time.Time) ([]*job.Job, error) {
	return s.jobs(`WHERE project = ? AND finished_at BETWEEN 1 AND ? AND parent = '' ORDER BY seq`, project, micros(t))
}

// Dependents returns the jobs, candidates too, that wait for or carry the work of the one with this id.
func (s *Store) Dependents(id string) ([]*job.Job, error) {
	return s.jobs(`WHERE seq IN (SELECT job FROM needs WHERE needed = ?) ORDER BY seq`, id)
}

// HeldSpace counts the finished jobs, of all projects, that still have a worktree, and the bytes in those.
func (s *Store) HeldSpace() (jobs int, bytes int64, err error) {
	_, err = all(s, func(rows *sql.Rows) (none struct{}, err error) { return none, rows.Scan(&jobs, &bytes) }, `
		SELECT count(*), ifnull(sum(work ->> '$.size'), 0) FROM jobs INDEXED BY jobs_uncleaned
		WHERE cleaned = 0 AND mode = 'worktree' AND finished_at > 0 AND json_valid(work)`)
	return jobs, bytes, err
}

// Knows reports whether any job belongs to the project.
func (s *Store) Knows(project string) (bool, error) {
	return one[bool](s, `SELECT EXISTS (SELECT 1 FROM jobs WHERE project = ?)`, project)
}

// Spec returns what a job was asked.
func (s *Store) Spec(id string) (*job.Spec, error) {
	text, err := one[[]byte](s, `SELECT spec FROM specs JOIN jobs ON job = seq WHERE id = ?`, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNoJob
	} else if err != nil {
		return nil, err
	}
	spec := new(job.Spec)
	if err := json.Unmarshal(text, spec); err != nil {
		return nil, Damaged(id, err)
	}
	return spec, nil
}

// ActiveScopes returns the scope of each of a project's active jobs, by id.
func (s *Store) ActiveScopes(project string) (map[string][]string, error) {
	scopes := map[string][]string{}
	_, err := all(s, func(rows *sql.Rows) (id string, err error) {
		var text sql.RawBytes
		var scope []string
		if err = rows.Scan(&id, &text); err == nil && json.Unmarshal(text, &scope) == nil {
			scopes[id] = scope
		}
		return id, err
	}, `SELECT id, spec -> '$.plan.scope' FROM jobs INDEXED BY jobs_active JOIN specs ON job = seq
		WHERE project = ? AND finished_at = 0 AND json_valid(spec)`, project)
	return scopes, err
}

// Rounds returns a job's rounds in order. There is always at least one. A job
// whose own row is damaged has none that can be believed.
func (s *Store) Rounds(id string) ([]job.Round, error) {
	texts, err := all(s, scanValue[[]byte], `
		SELECT iif(json_valid(work) AND json_valid(progress), rounds.round, '')
		FROM rounds JOIN jobs ON job = seq WHERE id = ? ORDER BY number`, id)
	if err != nil {
		return nil, err
	}
	if len(texts) == 0 {
		return nil, ErrNoJob
	}
	rounds := make([]job.Round, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal(text, &rounds[i]); err != nil {
			return nil, Damaged(id, err)
		}
	}
	return rounds, nil
}
