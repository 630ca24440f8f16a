package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/reply"
)

// Terms is what users must be told before their first job.
const Terms = "Google's terms bar third-party tools, such as sub-agy, from using a personal Antigravity login, " +
	"and the account may be suspended. Use a Gemini API key instead: set GEMINI_API_KEY, and put " +
	`"modelProvider": "gemini" in ~/.gemini/antigravity-cli/settings.json. Vertex and enterprise plans are allowed too.`

const versionWait = 20 * time.Second

// Inspection is the agents' part of reply.Doctor, whose fields it mirrors.
type Inspection struct {
	Agy       reply.Program
	Agents    []reply.Program // every back end, in the order of Names
	AuthDirs  map[string]bool
	AuthFound bool
	Login     string
	Issues    []string // what keeps the default agent from working
	Hints     []string
}

// Inspect probes all back ends at once, with the environment that env makes for
// each. It calls no model, and does not run the user's own commands.
func Inspect(ctx context.Context, cfg *config.Config, env func(Needs) []string) Inspection {
	names, preferred := Names(cfg), cmp.Or(cfg.DefaultAgent, agyProgram.name)
	in := Inspection{
		Agents: make([]reply.Program, len(names)), AuthDirs: map[string]bool{}, Login: loginUnknown,
		Issues: []string{}, Hints: []string{},
	}
	for _, dir := range inHome(".config/antigravity", agyState) { // before a probe makes one
		_, err := os.Stat(dir)
		in.AuthDirs[dir] = err == nil
		in.AuthFound = in.AuthFound || err == nil
	}

	var probes sync.WaitGroup
	var versionProblem, loginProblem *job.Error
	for i, name := range names {
		p := &in.Agents[i]
		p.Name = name
		a, err := Find(name, cfg)
		if err != nil {
			continue
		}
		p.Path, p.Found = a.Path, true
		if a.theirs {
			continue
		}
		vars := env(a.Needs())
		probes.Go(func() {
			var problem *job.Error
			if p.Version, problem = askVersion(ctx, a, vars); name == preferred {
				versionProblem = problem
			}
		})
		if name == agyProgram.name {
			probes.Go(func() { _, in.Login, loginProblem = askUsage(ctx, a, vars) })
		}
	}
	probes.Wait()
	in.Agy = in.Agents[slices.Index(names, agyProgram.name)]

	_, err := Find(preferred, cfg)
	problem, _ := errors.AsType[*job.Error](err)
	if preferred != agyProgram.name || in.Login == loginAPIKey {
		loginProblem = nil
	}
	switch problem = cmp.Or(problem, versionProblem, loginProblem); {
	case problem == nil:
	case problem == loginProblem && in.Login == loginUnknown: // jobs may work all the same
		in.Hints = append(in.Hints, problem.Message+". "+problem.Hint)
	default:
		in.Issues, in.Hints = append(in.Issues, problem.Message), append(in.Hints, problem.Hint)
	}
	return in
}

// askVersion returns the first thing like 1.2.3 that --version prints, and what is wrong with it.
func askVersion(ctx context.Context, a *Agent, env []string) (*string, *job.Error) {
	stdout, stderr, code, err := probe(ctx, a, env, versionWait, "--version")
	for word := range strings.FieldsSeq(string(stdout) + " " + string(stderr)) {
		word = oneLine(strings.TrimPrefix(word, "v"))
		version := parseVersion(word)
		switch {
		case version == nil || code != 0 && err == nil:
		case a.Name == agyProgram.name && slices.Compare(version, parseVersion(agyOldest)) < 0:
			return &word, job.Errorf(job.ExitFailure, "agy %s is older than %s", word, agyOldest).Hintf("%s", agyProgram.install)
		default:
			return &word, nil
		}
	}
	return nil, job.Errorf(job.ExitFailure, "%s did not tell its version", a.Name).
		Hintf("Run `%s --version` to see what is wrong.", a.Path)
}

func parseVersion(text string) []int {
	v := make([]int, 3)
	if _, err := fmt.Sscanf(text, "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return nil
	}
	return v
}
