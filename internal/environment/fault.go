package environment

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/lazy"
)

// FaultKind is a way for a check to fail that may have nothing to do with the code.
type FaultKind string

// The kinds of fault.
const (
	Hangs         FaultKind = "hangs"
	Missing       FaultKind = "missing" // a program, script, module or target
	NotExecutable FaultKind = "not_executable"
	Denied        FaultKind = "denied"
)

// Fault is the sign of such a failure in a check's output.
type Fault struct {
	Kind FaultKind `json:"kind,omitempty"`
	Name string    `json:"name,omitempty"` // of what is missing or denied, if the output says
}

// The exit codes that mean a fault.
const (
	ExitTimeout       = 124
	exitNotExecutable = 126
	ExitMissing       = 127
)

var (
	// shellPattern finds what a shell could not run. Only an exit code confirms it.
	shellPattern = lazy.Regexp(`(?m)([^\s:]+): (?:(?:command )?not found|No such file|Permission denied|cannot execute)|cannot open ([^\s:]+)`)
	makePattern  = lazy.Regexp(`(?m)^make.*: \*\*\* .*Error 127$`)
	// launcherPattern finds the programs that start tests saying that they have nothing to start.
	launcherPattern = lazy.Regexp(`(?m)^\S*python[\d.]*: (?:No module named (\S+)|can't open file '([^']+)')|^\w*sh: \d+: (?:cannot|Can't) open ([^\s:]+)|` +
		`^npm (?:error|ERR!) Missing script: "([^"]+)"|^make: \*\*\* No rule to make target .([^'\s]+)'\.|` +
		`: replacement directory (\S+) does not exist|^error: no such command: .([\w-]+)`)
	denialPattern = lazy.Regexp(`(?i)permission denied|operation not permitted|read-only file system|\b(EACCES|EPERM|EROFS)\b`)
	pathPattern   = lazy.Regexp(`(?:^|[\s'"‘])(/[^\s'"’:,]+)`)
)

// TestsSeen is what is known of a command's tests. What they print is their own, and shows no fault.
type TestsSeen int

// The values of TestsSeen.
const (
	NoTests TestsSeen = iota
	NoneFailed
	SomeFailed
)

// Diagnose returns the fault that a failed command shows, if any. tree is where it ran.
func Diagnose(run job.Check, tree string, tests TestsSeen) Fault {
	first := func(match []string) string {
		if match == nil {
			return ""
		}
		return strings.TrimPrefix(cmp.Or(match[1:]...), tree+"/")
	}
	name := first(shellPattern().FindStringSubmatch(run.OutputTail))
	switch {
	case run.Passed:
		return Fault{}
	case run.ExitCode == ExitTimeout:
		return Fault{Kind: Hangs}
	case run.ExitCode == ExitMissing, makePattern().MatchString(run.OutputTail):
		return Fault{Missing, name}
	case run.ExitCode == exitNotExecutable:
		return Fault{NotExecutable, name}
	}
	if match := launcherPattern().FindStringSubmatch(run.OutputTail); match != nil && tests != SomeFailed {
		return Fault{Missing, first(match)}
	}
	for line := range strings.Lines(run.OutputTail) {
		if tests != NoTests || !denialPattern().MatchString(line) {
			continue
		}
		// The words alone decide nothing: they must be about a real place outside the tree.
		for _, match := range pathPattern().FindAllStringSubmatch(line, -1) {
			if dir := filepath.Dir(match[1]); dir != "/" && !strings.HasPrefix(match[1], tree+"/") && fsutil.Exists(dir) {
				return Fault{Denied, match[1]}
			}
		}
	}
	return Fault{}
}

// Hint says what the user can do about a fault. inCheckout tells whether their own folder has the missing file.
func (f Fault) Hint(inCheckout bool) string {
	name := job.Clip(f.Name, 200)
	switch {
	case f.Kind == Hangs:
		return "If it only needs longer, raise check_timeout in your config. If it waits for input or watches files, give it the flag that makes it run once."
	case f.Kind == Denied:
		return fmt.Sprintf("The sandbox keeps checks away from %s. If they need it, add its folder to sandbox_writable or sandbox_readable in your config. "+
			"Name the project's own files by relative paths.", name)
	case f.Kind == NotExecutable:
		return fmt.Sprintf("%s cannot be executed in the job's tree. If it is the project's, commit it with `git add --chmod=+x`; if not, add its folder to sandbox_readable in your config.", cmp.Or(name, "A program"))
	case f.Kind == Missing && strings.HasPrefix(name, "../"):
		return fmt.Sprintf("%s lies outside the repository, and the job's tree has no such neighbour. Fetch it with setup in .subagy.toml.", name)
	case f.Kind == Missing && inCheckout:
		return fmt.Sprintf("%s is in your checkout but not in the commit. Commit it, or list it in .worktreeinclude.", name)
	case f.Kind == Missing:
		return fmt.Sprintf("%s was not found. Check its spelling, install it with setup in .subagy.toml, or pass a variable that locates it with env_pass in your config.", cmp.Or(name, "A program"))
	}
	return "If it works in your checkout, it may need an ignored file (list it in .worktreeinclude) or a variable (add it to env_pass in your config)."
}

// InCheckout reports whether the user's folder has the file that a check in dir missed.
func (f Fault) InCheckout(root, dir string) bool {
	info, err := os.Lstat(filepath.Join(root, dir, f.Name))
	return f.Name != "" && err == nil && (!info.IsDir() || strings.Contains(f.Name, "/"))
}
