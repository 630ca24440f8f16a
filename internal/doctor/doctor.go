// Package doctor tries what a job would need of this machine.
package doctor

import (
	"context"
	"errors"
	"go/version"
	"os/exec"
	"strings"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/supervisor"
	"subagy/worktree"
)

// Examine looks at everything that a job in dir would need.
func Examine(ctx context.Context, s *supervisor.Service, dir string) *reply.Doctor {
	d := &reply.Doctor{ConfigPath: config.Path(), StateDir: s.StateDir(), Terms: agent.Terms, ReviewGate: "off", Issues: []string{}, Hints: []string{}}
	issue := func(err error) {
		if err != nil {
			d.Issues = append(d.Issues, err.Error())
		}
		if known, ok := errors.AsType[*job.Error](err); ok && known.Hint != "" {
			d.Hints = append(d.Hints, known.Hint)
		}
	}
	cfg, err := s.Config()
	if issue(err); err != nil {
		cfg = config.Default()
	}
	inspected := make(chan agent.Inspection, 1)
	go func() {
		inspected <- agent.Inspect(ctx, cfg, func(needs agent.Needs) []string { return proc.AllowedEnv(cfg.EnvPass, needs.Env) })
	}()

	issue(examineGit(ctx, s, d, dir))
	if _, err := exec.LookPath("bash"); err != nil {
		issue(job.Errorf(job.ExitFailure, "bash is not on PATH, and checks run under it").Hintf("Install bash."))
	}
	issue(s.Writable())
	d.Space = s.Space()
	d.Sandbox = "off"
	if cfg.Sandbox {
		d.Sandbox = "on"
		err := proc.SandboxAvailable()
		if err == nil {
			err = trySandbox(ctx, cfg, s.StateDir(), dir)
		}
		if err != nil {
			d.Sandbox = "unavailable"
			issue(supervisor.NoSandbox(err))
		} else if err := proc.SeccompUnavailable(); err != nil {
			d.Hints = append(d.Hints, "Here a job can change the mode and owner of any file of yours ("+err.Error()+"). "+
				"That is so inside another sandbox, and on some set-ups of WSL2.")
		}
	}
	if !proc.InHostSandbox() {
		issue(tryStray(ctx))
	}

	agents := <-inspected
	d.DefaultAgent, d.Agy, d.Agents = cfg.DefaultAgent, agents.Agy, agents.Agents
	d.AuthDirs, d.AuthFound, d.Login = agents.AuthDirs, agents.AuthFound, agents.Login
	d.Issues, d.Hints = append(d.Issues, agents.Issues...), append(d.Hints, agents.Hints...)
	d.OK = len(d.Issues) == 0
	return d
}

func examineGit(ctx context.Context, s *supervisor.Service, d *reply.Doctor, dir string) error {
	found, err := worktree.Version(ctx)
	if err != nil {
		return err
	}
	d.GitVersion = &found
	if parts := strings.SplitN(found, ".", 3); len(parts) < 2 || version.Compare("go"+parts[0]+"."+parts[1], "go"+worktree.MinVersion) < 0 {
		return job.Errorf(job.ExitFailure, "git %s is too old", found).Hintf("Install git %s or later.", worktree.MinVersion)
	}
	p, err := s.Project(ctx, dir)
	if err != nil {
		return err
	}
	if !worktree.HasIdentity(ctx, p.Dir) {
		d.Hints = append(d.Hints, "git has no identity, so jobs' commits will be by sub-agy, and your merges may fail. Set user.name and user.email with git config.")
	}
	gate, err := s.Gate(p)
	if gate != nil {
		if d.ReviewGate = "on"; gate.Strict {
			d.ReviewGate = "strict"
		}
	}
	_, repoErr := config.LoadRepo(p.Root)
	return errors.Join(err, repoErr)
}

// Quota asks agy how much of its quota is left.
func Quota(ctx context.Context, s *supervisor.Service) (*reply.Quota, error) {
	cfg, err := s.Config()
	if err != nil {
		return nil, err
	}
	agy, err := agent.Find("agy", cfg)
	if err != nil {
		return nil, err
	}
	return agent.Usage(ctx, agy, proc.AllowedEnv(cfg.EnvPass, agy.Needs().Env))
}
