package run

import (
	"encoding/json"
	"fmt"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/queue"
	"subagy/supervisor/track"
)

// Command is the hidden command that runs Supervise.
const Command = "supervise"

// handover is what a detached process reads on stdin. A supervisor gets the
// settings that its job was checked against, whatever happens to the file.
type handover struct {
	Home         store.Home
	JobID        string
	Owner, Place string
	Config       *config.Config
	Programs     map[string]string // where each agent was found, whatever PATH says later

	News *track.News // instead of all that, from a command that has recovered a job
}

// Launch is a supervisor about to be started.
type Launch struct {
	Job         *job.Job
	home        store.Home
	alive, turn *proc.Lock
	logs        *journal.Journal
	process     *proc.Detached
}

// Reserve gives j a new owner and, if it needs a slot at once, a place in the
// line. The caller holds their locks until Start, and must call Release.
func Reserve(home store.Home, j *job.Job, needsSlot bool) (*Launch, error) {
	l := &Launch{Job: j, home: home}
	j.Owner, j.Place, j.Work.Amendable = proc.NewToken(), "", true
	j.Progress = job.Progress{Phase: job.AwaitingSlot, Usage: j.Progress.Usage}
	var err error
	l.alive, err = proc.Acquire(home.Alive(j.Owner))
	if j.Work.AwaitsJobs() {
		j.Progress.Phase = job.AwaitingJobs
	} else if err == nil && standsInLine(j, needsSlot) {
		j.Place, l.turn, err = queue.Reserve(home)
	}
	if err != nil {
		l.Release()
		return nil, home.Unusable(err)
	}
	return l, nil
}

// standsInLine is false where someone is waiting or no agent will run. Jobs in
// place may never pass each other, since they share a folder.
func standsInLine(j *job.Job, needsSlot bool) bool {
	return j.Mode == job.InPlace || needsSlot && !j.Work.Foreground
}

// OpenLogs makes the job's folder, if need be.
func (l *Launch) OpenLogs() (err error) {
	if l.logs, err = journal.Open(l.home.Job(l.Job.ID)); err != nil {
		return l.home.Unusable(err)
	}
	return nil
}

// Release frees what has not been handed over.
func (l *Launch) Release() {
	if l.process != nil {
		l.process.Close()
	}
	l.turn.Release()
	l.alive.Release()
	if l.logs != nil {
		l.logs.Close()
	}
}

// Spawn starts the supervisor's process, which does nothing until Start. Its
// start-up can so run beside the rest of a dispatch. The logs must be open.
func (l *Launch) Spawn() (err error) {
	if l.process == nil {
		locks := []*proc.Lock{l.alive}
		if l.turn != nil {
			locks = append(locks, l.turn)
		}
		l.process, err = proc.Detach([]string{Command, l.Job.ID}, l.logs.StderrFile(), locks...)
	}
	return err
}

// Start hands the job, and its locks, to its supervisor.
func (l *Launch) Start(cfg *config.Config, programs map[string]string) error {
	j := l.Job
	err := l.Spawn()
	if err == nil {
		err = handover{Home: l.home, JobID: j.ID, Owner: j.Owner, Place: j.Place, Config: cfg, Programs: programs}.send(l.process)
	}
	if err != nil {
		return job.Errorf(job.ExitFailure, "cannot start the supervisor of job %s: %v", j.ID, err).Hintf("When that is mended: sub-agy retry %s", j.ID)
	}
	return nil
}

// Announce has news told by a process of its own, for a command that must not wait for that.
func Announce(n *track.News, logs *journal.Journal) {
	process, err := proc.Detach([]string{Command, n.JobID}, logs.StderrFile())
	if err == nil {
		err = handover{News: n}.send(process)
	}
	if err != nil {
		logs.Stderr(fmt.Appendf(nil, "--- its end could not be announced: %v", err))
	}
}

func (h handover) send(to *proc.Detached) error {
	defer to.Close()
	input, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return to.Send(input)
}
