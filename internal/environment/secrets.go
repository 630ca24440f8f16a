package environment

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
	"subagy/internal/secret"
	"subagy/internal/textfile"
)

// projectSecrets are found once, when they are first needed.
type projectSecrets struct {
	inPlace bool // an agent reads the checkout's ignored files
	once    sync.Once
	set     *secret.Set
}

// guardSecrets keeps the secrets that an agent can read out of its commits.
func (t *Tree) guardSecrets() {
	if t.Use == AgentInPlace {
		t.Project.secrets.inPlace = true
	}
	if t.Use == AgentInPlace || t.Use == AgentWorktree {
		t.Files.Secrets = t.Project.Secrets
	}
}

// Secrets returns those that a job's commands can read, and that must go no
// further: in their variables, in included files and in the addresses of remotes.
// A value that the base's own files have is no secret.
func (p *Project) Secrets() *secret.Set {
	p.secrets.once.Do(func() {
		passed := [][]string{p.Config.EnvPass}
		for _, needs := range p.Agents {
			passed = append(passed, needs.Env)
		}
		found := slices.Concat(secret.InVariables(proc.AllowedEnv(passed...)), p.remoteSecrets(), p.fileSecrets())
		if p.base.homes != nil {
			found = append(found, p.base.homes.Secrets()...)
		}
		p.secrets.set = secret.NewSet(p.inBase, found...)
	})
	return p.secrets.set
}

func (p *Project) inBase(value string) bool {
	if strings.Contains(value, "\n") {
		return false
	}
	held, _ := p.Repo.Holds(context.Background(), cmp.Or(p.Base, p.Origin, "HEAD"), value) // with no base, nothing is
	return held
}

func (p *Project) remoteSecrets() []secret.Secret {
	config := readSettings(filepath.Join(p.Repo.Common, "config"))
	found := secret.InURLs("password", config)
	for line := range strings.Lines(config) {
		if words := strings.Fields(line); len(words) > 2 && strings.EqualFold(words[0], "extraheader") {
			found = append(found, secret.Secret{Name: "password", Value: strings.Trim(words[len(words)-1], `"`)})
		}
	}
	return found
}

func (p *Project) fileSecrets() (found []secret.Secret) {
	var files []string
	if p.secrets.inPlace {
		files, _ = p.secretFiles() // the job fails at the same call of git
	} else if fsutil.Exists(filepath.Join(p.Repo.Root, IncludeFile)) {
		if dependencies, err := p.Dependencies(); err == nil {
			for _, name := range dependencies.Copies() {
				files = append(files, filepath.Join(p.Repo.Root, name))
			}
		}
	}
	const mostSettings = 200 // an included folder may hold any number
	settings := 0
	for _, file := range files {
		if secret.EnvFile(file) {
			found = append(found, secret.InEnvFile(readSettings(file))...)
		} else if settings < mostSettings && (isSettings(file) || secret.File(file)) {
			text := readSettings(file)
			_, more := secret.Scrub(text)
			if secret.File(file) {
				more = append(more, secret.InKeyFile(file, text)...)
			}
			found, settings = append(found, more...), settings+1
		}
	}
	return found
}

// readSettings returns the text of a small file, or "".
func readSettings(path string) string {
	text, _ := textfile.ReadFile(path, 256<<10)
	return text
}
