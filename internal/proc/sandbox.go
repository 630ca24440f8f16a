package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Rules confine a command. Everything not named is readable and not writable.
// Where one path lies inside another, the inner one decides.
type Rules struct {
	Writable   []string
	Protected  []string // not writable, even inside a Writable folder
	Unreadable []string // neither readable nor writable
}

// With returns a copy of r that can also write paths. A nil r stays nil.
func (r *Rules) With(paths ...string) *Rules {
	if r == nil {
		return nil
	}
	return &Rules{slices.Concat(r.Writable, paths), r.Protected, r.Unreadable}
}

// Protecting returns a copy of r that also cannot write paths. A nil r stays nil.
func (r *Rules) Protecting(paths ...string) *Rules {
	if r == nil {
		return nil
	}
	return &Rules{r.Writable, slices.Concat(r.Protected, paths), r.Unreadable}
}

// Hiding returns a copy of r that also cannot read paths. A nil r stays nil.
func (r *Rules) Hiding(paths ...string) *Rules {
	if r == nil {
		return nil
	}
	return &Rules{r.Writable, r.Protected, slices.Concat(r.Unreadable, paths)}
}

// Opening returns a copy of r that can write paths that were protected. A nil r stays nil.
func (r *Rules) Opening(paths ...string) *Rules {
	if r = r.With(paths...); r != nil {
		r.Protected = slices.DeleteFunc(slices.Clone(r.Protected), func(p string) bool { return slices.Contains(paths, p) })
	}
	return r
}

// Grants reports whether path is itself among the writable paths. A nil r grants all.
func (r *Rules) Grants(path string) bool {
	real, _ := filepath.EvalSymlinks(path)
	return r == nil || slices.Contains(r.Writable, real)
}

// resolved follows symlinks, as the kernel will, and drops what does not exist.
// A protected path stays even then, since making it would be a write.
func (r *Rules) resolved() Rules {
	resolve := func(paths []string) (real []string) {
		for _, path := range paths {
			if path, err := filepath.EvalSymlinks(path); err == nil {
				real = append(real, path)
			}
		}
		slices.Sort(real)
		return slices.Compact(real)
	}
	var protected []string
	for _, path := range r.Protected {
		if filepath.IsAbs(path) {
			protected = append(protected, RealPath(path))
		}
	}
	slices.Sort(protected)
	return Rules{resolve(r.Writable), slices.Compact(protected), resolve(r.Unreadable)}
}

// RealPath resolves the links in as much of path as exists.
func RealPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	} else if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}

// Within reports whether path is dir or lies under it. Both must be clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// ProbeSandbox checks, with a real process, that a confined command runs and
// cannot write in dir, which it otherwise could.
func ProbeSandbox(ctx context.Context, dir string) error {
	_, stderr, code, err := Output(ctx, Command{
		Path: "/bin/sh", Args: []string{"-c", `if true >probe; then rm probe; exit 9; fi`},
		Dir: dir, Sandbox: &Rules{},
	})
	switch {
	case err != nil:
		return err
	case code == 9:
		return fmt.Errorf("a confined command could write in %s", dir)
	case code != 0:
		return fmt.Errorf("a confined command exited %d: %s", code, strings.TrimSpace(string(stderr)))
	}
	return nil
}

// InHostSandbox reports whether we run inside Codex's sandbox, where every
// process ends with the command that started it and others cannot be seen.
func InHostSandbox() bool {
	if os.Getenv("CODEX_SANDBOX") != "" { // set on macOS only
		return true
	}
	init, _ := os.ReadFile("/proc/1/comm")
	return string(init) == "codex\n"
}
