package supervisor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
)

const announceTimeout = time.Minute

// news is a job's end, for those who do not watch: the user's notify command,
// and the Codex thread that dispatched the job, which nothing else wakes.
type news struct {
	JobID  string
	Thread string
	Result json.RawMessage
}

// announce has the end of a background job told, and does not wait for that.
func (s *Service) announce(j *job.Job, result *reply.Result, logs *journal.Journal) {
	cfg, err := s.Config()
	if err != nil {
		cfg = config.Default() // the thread can be woken all the same
	}
	n := &news{JobID: j.ID}
	if j.State != job.Cancelled {
		n.Thread = j.Work.Thread
	}
	if n.Thread == "" && len(cfg.Notify) == 0 {
		return
	}
	n.Result, _ = json.Marshal(result) // it was encoded a moment ago
	if s.errands != nil {
		s.errands.Go(func() { n.deliver(s.Home, cfg) })
		return
	}
	input, err := json.Marshal(commission{handover{Home: s.Home, Config: cfg}, n})
	if err == nil {
		err = proc.Detach([]string{Command, j.ID}, input, logs.StderrFile())
	}
	if err != nil {
		logs.Stderr(fmt.Appendf(nil, "--- its end could not be announced: %v", err))
	}
}

func (n *news) deliver(home store.Home, cfg *config.Config) {
	ctx, cancel := context.WithTimeout(context.Background(), announceTimeout)
	defer cancel()
	run := func(stdin []byte, program string, args ...string) {
		output := proc.NewEnds(4 << 10)
		code, err := proc.Run(ctx, proc.Command{
			Path: program, Args: args, Env: os.Environ(), Dir: "/",
			Stdin: bytes.NewReader(stdin), Stdout: output, Stderr: output, NoSweep: true,
		})
		if folder := home.Job(n.JobID); (err != nil || code != 0) && exists(string(folder)) { // it may have been purged
			if logs, openErr := journal.Open(folder); openErr == nil {
				logs.Stderr(fmt.Appendf(nil, "--- %s failed (exit %d, %v): %s", program, code, err, output.Bytes()))
				logs.Close()
			}
		}
	}
	var waking sync.WaitGroup
	defer waking.Wait()
	if n.Thread != "" {
		if codex, err := agent.Find("codex", cfg); err == nil {
			// These words arrive as the user's own, so they hold nothing but the id.
			waking.Go(func() {
				run(nil, codex.Path, "queue", "--thread="+n.Thread, "--message=sub-agy job "+n.JobID+" has finished. Harvest it with $subagy:harvest.")
			})
		}
	}
	if len(cfg.Notify) > 0 {
		run(append(n.Result, '\n'), cfg.Notify[0], cfg.Notify[1:]...)
	}
}
