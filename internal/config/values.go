package config

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"subagy/internal/job"
)

// invalid says what the setting must be, and shows one that is.
func (s setting) invalid(must, example string) error {
	return s.errorf("%s must be %s", s.name(), must).Hintf("For example: %s = %s", s.key[len(s.key)-1], example)
}

func (s setting) word(example string) (string, error) {
	if s.kind != unstable.String {
		return "", s.invalid("text in quotes", strconv.Quote(example))
	}
	return strings.TrimSpace(s.text), nil
}

// count reads a whole number. The Python tool also took one in quotes.
func (s setting) count(least int) (int, error) {
	base := 0
	if s.kind == unstable.String {
		base = 10
	}
	n, err := strconv.ParseInt(strings.TrimSpace(s.text), base, 32)
	if err != nil || int(n) < least {
		return 0, s.invalid("a whole number, "+strconv.Itoa(least)+" or more", "2")
	}
	return int(n), nil
}

func (s setting) duration() (time.Duration, error) {
	if s.kind != unstable.String && s.kind != unstable.Integer {
		return 0, s.invalid("a duration in quotes", `"30m"`)
	}
	d, err := ParseDuration(s.text)
	if err != nil {
		return 0, s.errorf("%s: %v", s.name(), err).Hintf(`For example: %s = "30m"`, s.name())
	}
	return d, nil
}

func (s setting) effort() (string, error) {
	effort := strings.ToLower(strings.TrimSpace(s.text))
	if s.kind != unstable.String || effort != "" && !slices.Contains(Efforts, effort) {
		return "", s.invalid("one of "+strings.Join(Efforts, ", ")+", not "+strconv.Quote(job.Clip(s.text, 40)), `"high"`)
	}
	return effort, nil
}

func (s setting) onOff() (bool, error) {
	switch strings.ToLower(strings.TrimSpace(s.text)) {
	case "on", "true":
		return true, nil
	case "off", "false":
		return false, nil
	}
	return false, s.invalid(`"on" or "off"`, `"on"`)
}

// list reads a list of strings, none blank. One string is a list of one, and "" of none.
func (s setting) list(example string) ([]string, error) {
	items := s.items
	if s.kind != unstable.Array && (s.kind != unstable.String || s.text != "") {
		items = []value{s.value}
	}
	list := []string{}
	for _, item := range items {
		if item.kind != unstable.String || strings.TrimSpace(item.text) == "" {
			return nil, s.invalid("a list of text in quotes, with no empty entry", example)
		}
		list = append(list, strings.TrimSpace(item.text))
	}
	return list, nil
}

// command reads a program and its arguments, which no shell will split.
func (s setting) command() ([]string, error) {
	const must, example = "a list: the program, then each argument", `["my-program", "--flag", "value"]`
	if s.kind == unstable.String && len(strings.Fields(s.text)) == 1 {
		s.items = []value{s.value}
	} else if s.kind != unstable.Array {
		return nil, s.invalid(must, example)
	}
	argv := []string{}
	for i, item := range s.items {
		if item.kind != unstable.String || i == 0 && strings.TrimSpace(item.text) == "" {
			return nil, s.invalid(must, example)
		}
		argv = append(argv, item.text)
	}
	if len(argv) == 0 {
		return argv, nil
	}
	var err error
	argv[0], err = s.program(argv[0])
	for i := 1; i < len(argv) && err == nil; i++ {
		if strings.HasPrefix(argv[i], "~/") && !strings.ContainsAny(argv[i], " $") { // a file, and not a line for a shell
			argv[i], err = s.path(argv[i])
		}
	}
	return argv, err
}

// program makes a path absolute, and leaves a bare name to be found on PATH.
func (s setting) program(name string) (string, error) {
	if !strings.Contains(name, "/") {
		return name, nil
	}
	return s.path(name)
}

// path resolves a path against the folder of the file that names it.
func (s setting) path(path string) (string, error) {
	if strings.HasPrefix(path, "$") || strings.HasPrefix(path, "~") && path != "~" && path[1] != '/' {
		return "", s.errorf("%s: %q is not expanded, since no shell reads this file", s.name(), job.Clip(path, 80)).
			Hintf("Write the whole path, or start it with ~/.")
	}
	abs, err := absolute(path, filepath.Dir(s.file.path))
	if err != nil {
		return "", s.errorf("%s: %v", s.name(), err).Hintf("Write the whole path.")
	}
	return abs, nil
}

func (s setting) folders() ([]string, error) {
	folders, err := s.list(`["~/.cache/bazel"]`)
	for i := 0; i < len(folders) && err == nil; i++ {
		folders[i], err = s.path(folders[i])
	}
	return folders, err
}

// variables reads names of environment variables, each whole or as PREFIX*.
func (s setting) variables() ([]string, error) {
	const example = `["DATABASE_URL", "MYAPP_*"]`
	names, err := s.list(example)
	for _, name := range names {
		if stem := strings.TrimSuffix(name, "*"); stem == "" || strings.ContainsAny(stem, "*?=$, \t\n") {
			// The entry is not shown: it may be NAME=secret.
			return nil, s.invalid("a list of variable names, each whole or as PREFIX_*, without values", example)
		}
	}
	return names, err
}

// commands reads a list of shell commands.
func (s setting) commands(example string) ([]string, error) {
	commands, err := s.list(example)
	for _, command := range commands {
		if err := VetCommand(command); err != nil {
			return nil, s.errorf("%s: %s", s.name(), err.Message).Hintf("%s", err.Hint)
		}
	}
	return commands, err
}
