package agent

import (
	"cmp"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/config"
	"subagy/internal/job"
)

// program is what we tell people about a worker program.
type program struct {
	name    string
	install string // how to get it, or a newer one
	signIn  string
	models  string // how to learn which models it takes
}

// builtin lists the back ends that need no configuration.
var builtin = []struct {
	*program
	backend Backend
}{
	{&agyProgram, agy{}},
	{&geminiProgram, gemini{}},
	{&codexProgram, codex{}},
	{&claudeProgram, claude{}},
	{openCode.program, openCode},
	{qwenCode.program, qwenCode},
	{kimiCode.program, kimiCode},
}

// Names lists every back end: the built-in ones, then the user's.
func Names(cfg *config.Config) []string {
	var names []string
	for _, b := range builtin {
		names = append(names, b.name)
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Agents)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Find returns the named back end and its program's path. It runs nothing.
func Find(name string, cfg *config.Config) (*Agent, error) {
	if theirs := cfg.Agents[name]; len(theirs.Command) > 0 {
		a, err := findTheirs(name, theirs)
		if err == nil {
			a.theirs, a.args = true, theirs.Command[1:]
		}
		return a, err
	}
	for _, b := range builtin {
		if b.name != name {
			continue
		}
		if b.program == &agyProgram {
			return locate(b.backend, b.program, cmp.Or(cfg.AgyBin, name))
		}
		return locate(b.backend, b.program, name)
	}
	return nil, job.Errorf(job.ExitUsage, "there is no agent named %q", name).
		Hintf("Use one of %s, or add an [agents.NAME] table to your config.", strings.Join(Names(cfg), ", "))
}

// findTheirs finds a program of the user's own. One that speaks the protocol and
// has a built-in program's name, as in `agy acp`, gets that one's state and keys.
func findTheirs(name string, theirs config.Agent) (*Agent, error) {
	file, args := theirs.Command[0], theirs.Command[1:]
	c := newCommand(name, args)
	if !theirs.ACP {
		return locate(c, c.program, file)
	}
	needs := c.Needs
	for _, b := range builtin {
		if b.name == filepath.Base(file) {
			needs = b.backend.Needs
		}
	}
	a := newACPAgent(name, args, needs)
	return locate(a, a.program, file)
}

// locate looks beyond PATH because hosts started from a desktop have a bare one.
func locate(backend Backend, p *program, file string) (*Agent, error) {
	places := []string{file}
	if !strings.Contains(file, "/") {
		dirs := append(inHome(".local/bin", "bin", ".npm-global/bin", ".bun/bin", ".volta/bin", ".claude/local", ".opencode/bin", ".kimi-code/bin"),
			"/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin")
		for _, dir := range dirs {
			places = append(places, filepath.Join(dir, file))
		}
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			path, err = filepath.Abs(path)
			return &Agent{Backend: backend, Name: p.name, Path: path}, err
		}
	}
	return nil, job.Errorf(job.ExitNoAgent, "%s is not installed: found no program %q", p.name, file).Hintf("%s", p.install)
}
