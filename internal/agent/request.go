package agent

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"subagy/internal/job"
)

// flags is a command line under construction.
type flags []string

func (f *flags) add(words ...string) { *f = append(*f, words...) }

// set adds a flag only if it has a value.
func (f *flags) set(name, value string) {
	if value != "" {
		f.add(name, value)
	}
}

// validID reports whether a conversation id is safe as a flag's value and as a
// folder's name. Ids come from an agent's output, which its commands can forge.
func validID(id string) bool {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	}
	return id != "" && len(id) <= 128 && id[0] != '-' && !strings.ContainsFunc(id, odd)
}

// check refuses a request whose values could not go on b's command line.
func (r *Request) check(b Backend) error {
	if r.Conversation != "" && !validID(r.Conversation) {
		return fmt.Errorf("%q is not a conversation id", r.Conversation)
	}
	return b.Validate(r.Model, r.Effort)
}

// save writes a new file for the program to read, named as by os.CreateTemp.
func (r *Request) save(pattern, content string) (string, error) {
	if err := os.MkdirAll(r.Files, 0o700); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(r.Files, pattern)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if _, err := f.WriteString(content); err != nil {
		return "", err
	}
	return f.Name(), f.Close()
}

// validate refuses a model that would read as a flag, and an effort not among efforts.
func (p *program) validate(model, effort string, efforts ...string) error {
	switch {
	case strings.HasPrefix(model, "-") || strings.ContainsFunc(model, unicode.IsControl):
		return job.Errorf(job.ExitUsage, "%q is not a model's name", model).Hintf("%s", p.models)
	case effort == "" || slices.Contains(efforts, effort):
		return nil
	case len(efforts) == 0:
		return job.Errorf(job.ExitUsage, "%s has no effort setting", p.name).
			Hintf("Leave the effort out, and choose with --model instead.")
	}
	return job.Errorf(job.ExitUsage, "%s has no effort %q", p.name, effort).
		Hintf("Use one of %s.", strings.Join(efforts, ", "))
}
