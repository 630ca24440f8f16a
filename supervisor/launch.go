package supervisor

import (
	"encoding/json"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/queue"
)

// start is a supervisor about to be started.
type start struct {
	job         *job.Job
	agent       *agent.Agent
	foreground  bool
	alive, turn *proc.Lock
	logs        *journal.Journal
}

// newStart gives j a new owner and, unless it skips the line or must wait for
// other jobs first, a place in the line.
func (s *Service) newStart(j *job.Job, a *agent.Agent, foreground bool) (st *start, err error) {
	// Jobs in place may not pass each other, since they share a folder.
	st = &start{job: j, agent: a, foreground: foreground && j.Mode != job.InPlace}
	j.Owner, j.Place = proc.NewToken(), ""
	j.Progress = job.Progress{Phase: job.AwaitingSlot, Usage: j.Progress.Usage}
	if st.alive, err = proc.Acquire(s.Home.Alive(j.Owner)); err != nil {
		return nil, err
	}
	if len(j.Work.After) > 0 && j.Work.Base == "" {
		j.Progress.Phase = job.AwaitingJobs
	} else if !st.foreground {
		if j.Place, st.turn, err = queue.Reserve(s.Home); err != nil {
			st.release()
		}
	}
	return st, err
}

func (st *start) openLogs(home store.Home) (err error) {
	if st.logs, err = journal.Open(home.Job(st.job.ID)); err != nil {
		return home.Unusable(err)
	}
	return nil
}

func (st *start) release() {
	st.turn.Release()
	st.alive.Release()
	if st.logs != nil {
		st.logs.Close()
	}
}

// handover is what a supervisor reads on stdin. It gets the settings that its
// job was checked against, whatever happens to the file.
type handover struct {
	Home         store.Home
	JobID        string
	Owner, Place string
	Foreground   bool
	Config       *config.Config
	AgentPath    string
}

// Command is the hidden command that runs Supervise.
const Command = "supervise"

func (s *Service) launch(st *start) error {
	input, err := json.Marshal(handover{s.Home, st.job.ID, st.job.Owner, st.job.Place, st.foreground, s.config, st.agent.Path})
	if err != nil {
		return err
	}
	locks := []*proc.Lock{st.alive}
	if st.turn != nil {
		locks = append(locks, st.turn)
	}
	if err := proc.Detach([]string{Command, st.job.ID}, input, st.logs.StderrFile(), locks...); err != nil {
		return job.Errorf(job.ExitFailure, "cannot start the supervisor of job %s: %v", st.job.ID, err).
			Hintf("When that is mended: sub-agy retry %s", st.job.ID)
	}
	return nil
}
