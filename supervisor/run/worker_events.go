package run

import (
	"context"
	"strings"
	"sync"
	"time"

	"subagy/internal/agent"
	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/schemas"
)

// workerEvents records what happens in the worker's session.
type workerEvents struct {
	*runner
	ctx   context.Context
	tree  *environment.Tree
	words string // since the last tool call
}

func (w *workerEvents) Starting(s *agent.Session) error {
	return w.writeRound(func(j *job.Job, round *job.Round) { round.Attempts, j.Work.Conversation = s.Attempts, s.Conversation })
}

// Started sets going what will shorten the wait once the agent has finished.
func (w *workerEvents) Started(s *agent.Session) {
	w.show(job.Working, "")
	if s.Request.ReadOnly {
		return
	}
	w.background.Go(schemas.Report.Compile)
	w.checkerFor(w.ctx, w.tree).StartBase(w.newCase(w.tree))

	w.stopRefresh()
	ctx, stop := context.WithCancel(w.ctx)
	var refreshing sync.WaitGroup
	refreshing.Go(func() { w.tree.Files.RefreshLater(ctx) })
	w.stopRefresh = func() {
		stop()
		refreshing.Wait()
	}
}

func (w *workerEvents) Heard(s *agent.Session, event job.Event) {
	if event.Kind == job.EventStarted {
		_ = w.Update(func(work *job.Work) { work.Conversation = s.Conversation }) // stored again at the end
	}
	w.post(func(j *job.Job) {
		progress := &j.Progress
		j.Work.Conversation, progress.LastEventAt = s.Conversation, time.Now().UTC()
		switch event.Kind {
		case job.EventText:
			latest := func(text string) string { return text[max(0, len(text)-job.NewsRunes):] }
			w.words = strings.Clone(latest(w.words + latest(event.Text)))
			progress.Summary, progress.Activity = strings.TrimSpace(strings.ToValidUTF8(w.words, "")), ""
		case job.EventTool:
			progress.Activity, w.words = job.Clip(event.Text, job.NewsRunes), ""
		case job.EventToolDone:
			progress.Activity = ""
		case job.EventRetry:
			progress.Activity = "retrying a model request"
		case job.EventUsage:
			progress.Usage = progress.Usage.Plus(event.Usage)
		}
	})
}

func (w *workerEvents) Ended(s *agent.Session) {
	w.round.Answer, w.words = s.Answer, ""
	w.tree.FreeNumber()
	usage := w.history().Usage()
	w.post(func(j *job.Job) {
		j.Work.Conversation, j.Progress.Usage, j.Progress.AgentStatus, j.Progress.Activity = s.Conversation, usage, s.Answer.Status, ""
	})
}

// AwaitQuota saves the work so far, and gives up the slot until the quota resets.
func (w *workerEvents) AwaitQuota(ctx context.Context, resets time.Time) error {
	if _, err := w.save(ctx); err != nil {
		return err
	}
	w.Note("The quota ran out, so the job was held until " + resets.UTC().Format(time.RFC3339) + ".")
	err := w.waiter.Pause(ctx, resets)
	w.clock.Lap(job.SegQueue, time.Now())

	// What others did in the workspace during the wait is theirs, however the wait ended.
	held := w.job.Work.Head
	if w.job.Work.Worktree == "" || fsutil.Exists(w.job.Work.Worktree) { // or else it holds nothing, and takes long to make
		ctx = context.WithoutCancel(ctx)
	}
	if err := w.prepare(ctx); err != nil {
		return err
	}
	if now := w.job.Work.Head; now != held {
		w.round.ByHand = append(w.round.ByHand, job.Span{From: held, To: now})
	}
	return err
}
