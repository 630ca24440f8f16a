package store

import (
	"database/sql"
	"time"

	"subagy/internal/job"
)

// Peer is what the queue needs to know of another active job.
type Peer struct {
	ID, Owner, Place string
	Ticket           int64
	InPlace          bool
}

const selectPeers = `SELECT id, owner, place, ticket, mode = 'in_place' FROM jobs INDEXED BY jobs_active WHERE finished_at = 0 AND `

func scanPeer(rows *sql.Rows) (p Peer, err error) {
	err = rows.Scan(&p.ID, &p.Owner, &p.Place, &p.Ticket, &p.InPlace)
	return p, err
}

// The project is looked up afresh, since a repository can move while its jobs wait.
const sameProject = `project = (SELECT project FROM jobs WHERE id = ?1)`

// A job held for a quota keeps its ticket, and counts again once its time has come.
const selectAhead = selectPeers + sameProject + `
	AND ticket BETWEEN 1 AND ?2 - 1 AND state = 'queued' AND held_until <= ?3 ORDER BY ticket DESC LIMIT 1`

const selectRunning = selectPeers + sameProject + ` AND state = 'running' AND place != '' ORDER BY ticket`

const selectReset = `SELECT ifnull(max(held_until), 0) FROM jobs INDEXED BY jobs_active WHERE finished_at = 0 AND quota = ? AND held_until > ?`

// Ahead returns the job just ahead of j in the line, or nil if j is at its head.
func (s *Store) Ahead(j *job.Job) (*Peer, error) {
	ahead, err := all(s, scanPeer, selectAhead, j.ID, j.Ticket, micros(time.Now()))
	if len(ahead) == 0 {
		return nil, err
	}
	return &ahead[0], nil
}

// Begin makes running a job that skips the line.
func (s *Store) Begin(j *job.Job) error {
	return changed(s.exec(`UPDATE jobs SET state = 'running', started_at = iif(started_at, started_at, ?)`+owned, micros(time.Now()), j.ID, j.Owner))
}

// Join puts a job in the line under place, and returns its ticket. That is a
// new one, at the end, unless the job has been in the line before.
func (s *Store) Join(j *job.Job, place string) (ticket int64, err error) {
	err = s.transact(func(tx *sql.Tx) error {
		return tx.QueryRow(`
			UPDATE jobs SET state = 'queued', place = ?2, ticket = iif(ticket > 0, ticket, (
				SELECT ifnull(max(ticket), 0) + 1 FROM jobs INDEXED BY jobs_active WHERE finished_at = 0 AND `+sameProject+`))
			WHERE id = ?1 AND owner = ?3 AND finished_at = 0 RETURNING ticket`, j.ID, place, j.Owner).Scan(&ticket)
	})
	return ticket, err
}

// Yield takes a running job out of its slot. It goes on running, and keeps its ticket.
func (s *Store) Yield(j *job.Job) error {
	return changed(s.exec(`UPDATE jobs SET place = ''`+owned, j.ID, j.Owner))
}

// Claim makes j running if nobody is ahead of it and fits says that it may
// run beside the others, given when its quota resets, as far as the
// jobs held for it know, in any project, or zero if it has. Either way it
// returns those others.
func (s *Store) Claim(j *job.Job, fits func(running []Peer, resets time.Time) bool) (claimed bool, running []Peer, err error) {
	err = s.transact(func(tx *sql.Tx) error {
		now := micros(time.Now())
		rows, err := tx.Query(selectAhead, j.ID, j.Ticket, now)
		ahead, err := collect(rows, err, scanPeer)
		if err != nil || len(ahead) > 0 {
			return err
		}
		var resets int64
		if err := tx.QueryRow(selectReset, j.Quota, now).Scan(&resets); err != nil {
			return err
		}
		rows, err = tx.Query(selectRunning, j.ID)
		if running, err = collect(rows, err, scanPeer); err != nil || !fits(running, fromMicros(resets)) {
			return err
		}
		claimed = true
		return changed(tx.Exec(`UPDATE jobs SET state = 'running', held_until = 0, started_at = iif(started_at, started_at, ?)`+owned, now, j.ID, j.Owner))
	})
	return claimed && err == nil, running, err
}

// Hold takes j out of its slot, or lets others pass it in the line, until a
// quota resets. It is known by place from then on.
func (s *Store) Hold(j *job.Job, place string, until time.Time) error {
	return changed(s.exec(`UPDATE jobs SET state = 'queued', place = ?, held_until = ?`+owned, place, micros(until), j.ID, j.Owner))
}
