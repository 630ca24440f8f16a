package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/plan"
	"subagy/supervisor"
)

// workerFlags choose and tune the agent, for every command that starts a job.
func workerFlags(timeout string) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "agent", Usage: "the back end, such as agy, gemini, codex or claude, or a `NAME` from your config"},
	}, tuningFlags(timeout)...)
}

func tuningFlags(timeout string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "model", Usage: "the agent's `MODEL`"},
		&cli.StringFlag{Name: "effort", Usage: "`LEVEL` of reasoning: low, medium, high, xhigh or max"},
		&cli.StringFlag{Name: "timeout", Usage: "`DURATION` of each attempt; 0 is none", DefaultText: timeout},
		sessionFlag(),
	}
}

func sessionFlag() cli.Flag {
	return &cli.StringFlag{Name: "session", Usage: "`ID` of the host session that owns the job"}
}

func waitFlag() cli.Flag { return &cli.BoolFlag{Name: "wait", Usage: "wait, as watch --strict does"} }

func proofFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "proof", Usage: "a `PATTERN` for the tests that must fail without the change; or none, if no behaviour changes"}
}

func (c *call) proof() (supervisor.Proof, error) {
	values := c.StringSlice("proof")
	none := slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, "none") })
	switch {
	case none && len(values) == 1:
		return supervisor.Proof{None: true}, nil
	case none || slices.ContainsFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" }):
		return supervisor.Proof{}, usage(c.Command, "--proof takes patterns, or none alone")
	}
	return supervisor.Proof{Patterns: values}, nil
}

// locate returns a file's absolute path. One that is not in the current folder
// is looked for in --cwd.
func (c *call) locate(name string) string {
	if _, err := os.Stat(name); err != nil && !filepath.IsAbs(name) {
		if _, err := os.Stat(filepath.Join(c.dir(), name)); err == nil {
			name = filepath.Join(c.dir(), name)
		}
	}
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}

func (c *call) isFile(name string) bool {
	info, err := os.Stat(c.locate(name))
	return err == nil && info.Mode().IsRegular()
}

// readFile returns the text of a file, or of stdin for "-".
func (c *call) readFile(name string) (string, error) {
	var r io.Reader = os.Stdin
	if name != "-" {
		f, err := os.Open(c.locate(name))
		if err != nil {
			return "", job.Errorf(job.ExitFailure, "cannot read %s: %v", name, errors.Unwrap(err)).Hintf("Check the path.")
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.IsDir() {
			return "", job.Errorf(job.ExitFailure, "cannot read %s: it is a folder", name).Hintf("Name a file in it.")
		}
		r = f
	}
	text, err := plan.Read(r)
	return text, about(name, err)
}

// about puts a file's name in front of an error in its content.
func about(name string, err error) error {
	if bad, ok := errors.AsType[*job.Error](err); ok && name != "-" && name != "" {
		bad.Message = name + ": " + bad.Message
	}
	return err
}

// fileArgument returns the file that arguments stand for, if they are "-" or
// "@FILE". A sentence that only starts with "@" is text.
func (c *call) fileArgument(args []string) (string, bool) {
	if len(args) != 1 || args[0] == "-" {
		return "-", len(args) == 1
	}
	name, ok := strings.CutPrefix(args[0], "@")
	if _, err := os.Stat(c.locate(name)); ok && strings.ContainsAny(name, " \n") && (errors.Is(err, fs.ErrNotExist) || len(name) > 255) {
		return "", false
	}
	return name, ok
}
