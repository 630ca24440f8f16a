package supervisor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
)

// gateTimeout is inside the shortest time that a host allows a hook.
const gateTimeout = 8 * time.Minute

// Gate returns a project's review gate, or nil if it is off.
func (s *Service) Gate(p *Project) (*store.Gate, error) {
	gates, err := s.Store.Gates()
	if i := slices.IndexFunc(gates, func(g store.Gate) bool { return g.Project == p.Key }); i >= 0 {
		return &gates[i], nil
	}
	return nil, err
}

// gate has the planner's uncommitted work reviewed, if its repository asks for that.
func (s *Service) gate(ctx context.Context, in HookInput) (string, error) {
	if gates, err := s.Store.Gates(); err != nil || !mayBeGated(gates, in.Dir) {
		return "", err
	}
	p, err := s.Project(ctx, in.Dir)
	if err != nil {
		return "", err
	}
	gate, err := s.Gate(p)
	if gate == nil {
		return "", err
	}
	target, err := review.OfCheckout(ctx, *p.Checkout, review.WorkingTree, "")
	if err != nil {
		return "", err
	}
	var unread []string
	if gate.Strict {
		unread = review.Unread(target.Spec.Skipped)
	}
	if len(target.Parts)+len(unread) == 0 {
		return "", nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(slices.Concat(target.Parts, unread), ""))))
	if digest == gate.Reviewed {
		return "", nil
	}

	result, err := s.gateReview(ctx, p, in, target)
	reason := ""
	switch {
	case err == nil && result.Review != nil:
		if serious := review.Reaches(result.Review, "high"); serious > 0 {
			reason = fmt.Sprintf("The review gate found %d high or critical problems in the uncommitted changes. "+
				"Read them with `sub-agy result %s`, as another model's opinion, and fix them or tell the user why not.", serious, result.JobID)
		} else if len(unread) > 0 {
			reason = fmt.Sprintf("The review gate is strict, and some of the uncommitted changes were left out of its review. "+
				"Tell the user; `sub-agy result %s` names the files.", result.JobID)
		}
	case !gate.Strict || ctx.Err() != nil:
		return "", err
	default:
		reason = "The review gate is strict, and its reviewer failed, so the uncommitted changes are unreviewed. Tell the user; `sub-agy review` shows the cause."
	}
	if gate, err = s.Gate(p); gate == nil { // it was turned off during the review
		return "", err
	}
	gate.Reviewed = digest // so that the same diff never blocks twice
	return reason, s.Store.PutGate(*gate)
}

// mayBeGated rules a folder out without starting git, so that one repository's
// gate does not slow every stop in the others.
func mayBeGated(gates []store.Gate, dir string) bool {
	for ; len(gates) > 0 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if exists(filepath.Join(gitDir, "objects")) {
			return slices.ContainsFunc(gates, func(g store.Gate) bool { return g.Project == proc.RealPath(gitDir) })
		} else if exists(gitDir) { // it points elsewhere, as in a linked worktree
			return true
		}
	}
	return len(gates) > 0 && exists(filepath.Join(dir, ".git"))
}

func (s *Service) gateReview(ctx context.Context, p *Project, in HookInput, target *review.Target) (*reply.Result, error) {
	plan := job.Plan{Title: "Review gate"}
	if said := cmp.Or(in.LastMessage, in.Response); said != "" {
		plan.Body = "Check the changes against what their author says of them:\n\n" + job.Clip(said, 8000)
	}
	prepared, err := s.Prepare(ctx, p, Request{
		Kind: job.KindReview, Mode: job.ReadOnly, Plans: []Source{{Plan: plan}}, Review: target,
		Caller: Caller{Session: in.Session, Foreground: true}, Timeout: new(gateTimeout),
	})
	if err != nil {
		return nil, err
	}
	receipts, err := prepared.Dispatch(ctx)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, gateTimeout)
	defer cancel()
	return s.Attend(limited, receipts[0].JobID)
}
