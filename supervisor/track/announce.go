package track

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
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
)

const announceTimeout = time.Minute

// News is a job's end, for those who do not watch: the user's notify command,
// and the Codex thread that dispatched the job, which nothing else wakes.
type News struct {
	Home   store.Home
	Config *config.Config
	JobID  string
	Thread string
	Result json.RawMessage
}

// Announce has the end of a background job told, and does not wait for that.
func (t *Tracker) Announce(j *job.Job, result *reply.Result, logs *journal.Journal) {
	n := &News{Home: t.Home, Config: t.Settings(), JobID: j.ID}
	if j.State != job.Cancelled {
		n.Thread = j.Work.Thread
	}
	if j.Work.Foreground || j.Parent != "" || n.Thread == "" && len(n.Config.Notify) == 0 {
		return
	}
	n.Result, _ = json.Marshal(result) // it was encoded a moment ago
	t.Deliver(n, logs)
}

// Tell wakes the thread and runs the command.
func (n *News) Tell() {
	home, cfg := n.Home, n.Config
	ctx, cancel := context.WithTimeout(context.Background(), announceTimeout)
	defer cancel()
	run := func(stdin []byte, program string, args ...string) {
		output := proc.NewEnds(4 << 10)
		code, err := proc.Run(ctx, proc.Command{
			Path: program, Args: args, Env: os.Environ(), Dir: "/",
			Stdin: bytes.NewReader(stdin), Stdout: output, Stderr: output, NoSweep: true,
		})
		if folder := home.Job(n.JobID); (err != nil || code != 0) && fsutil.Exists(string(folder)) { // it may have been purged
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
