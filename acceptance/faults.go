package acceptance

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
)

// faultKind is a way for a check to fail that may have nothing to do with the code.
type faultKind string

const (
	hangs         faultKind = "hangs"
	missing       faultKind = "missing" // a program, script, module or target
	notExecutable faultKind = "not_executable"
	denied        faultKind = "denied"
)

// fault is the sign of such a failure in a check's output.
type fault struct {
	Kind faultKind `json:"kind,omitempty"`
	Name string    `json:"name,omitempty"` // of what is missing or denied, if the output says
}

const (
	exitTimeout       = 124
	exitNotExecutable = 126
	exitMissing       = 127
)

var (
	// shellPattern finds what a shell could not run. Only an exit code confirms it.
	shellPattern = lazy(`(?m)([^\s:]+): (?:(?:command )?not found|No such file|Permission denied|cannot execute)|cannot open ([^\s:]+)`)
	makePattern  = lazy(`(?m)^make.*: \*\*\* .*Error 127$`)
	// launcherPattern finds the programs that start tests saying that they have nothing to start.
	launcherPattern = lazy(`(?m)^\S*python[\d.]*: (?:No module named (\S+)|can't open file '([^']+)')|^\w*sh: \d+: (?:cannot|Can't) open ([^\s:]+)|` +
		`^npm (?:error|ERR!) Missing script: "([^"]+)"|^make: \*\*\* No rule to make target .([^'\s]+)'\.|` +
		`: replacement directory (\S+) does not exist|^error: no such command: .([\w-]+)`)
	// offlinePattern finds an installer that could not reach its registry.
	offlinePattern = lazy(`(?i)name resolution|NameResolutionError|(could not|couldn't|failed to) resolve (host|')|dns error|no such host|network is unreachable|` +
		`\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|ENOTCACHED|ERR_PNPM_NO_OFFLINE\w*)\b`)
	denialPattern = lazy(`(?i)permission denied|operation not permitted|read-only file system`)
	pathPattern   = lazy(`(?:^|[\s'"‘])(/[^\s'"’:,]+)`)
)

// diagnose returns the fault that a failed check shows, if any. tree is where it ran.
// Where tests ran, their output is their own and only a timeout counts.
func diagnose(run checkRun, tree string) fault {
	first := func(match []string) string {
		if match == nil {
			return ""
		}
		return strings.TrimPrefix(cmp.Or(match[1:]...), tree+"/")
	}
	name := first(shellPattern().FindStringSubmatch(run.OutputTail))
	switch {
	case run.Passed:
		return fault{}
	case run.ExitCode == exitTimeout:
		return fault{Kind: hangs}
	case run.ExitCode == exitMissing, makePattern().MatchString(run.OutputTail):
		return fault{missing, name}
	case run.ExitCode == exitNotExecutable:
		return fault{notExecutable, name}
	}
	if match := launcherPattern().FindStringSubmatch(run.OutputTail); match != nil && !slices.ContainsFunc(run.bad(), ran) {
		return fault{missing, first(match)}
	}
	for line := range strings.Lines(run.OutputTail) {
		if run.hasTests() || !denialPattern().MatchString(line) {
			continue
		}
		// The words alone decide nothing: they must be about a real place outside the tree.
		for _, match := range pathPattern().FindAllStringSubmatch(line, -1) {
			if dir := filepath.Dir(match[1]); dir != "/" && !strings.HasPrefix(match[1], tree+"/") && fsutil.Exists(dir) {
				return fault{denied, match[1]}
			}
		}
	}
	return fault{}
}

// hint says what the user can do about a fault. inCheckout tells whether their own folder has the missing file.
func (f fault) hint(inCheckout bool) string {
	name := job.Clip(f.Name, 200)
	switch {
	case f.Kind == hangs:
		return "If it only needs longer, raise check_timeout in your config. If it waits for input or watches files, give it the flag that makes it run once."
	case f.Kind == denied:
		return fmt.Sprintf("The sandbox keeps checks away from %s. If they need it, add its folder to sandbox_writable or sandbox_readable in your config. "+
			"Name the project's own files by relative paths.", name)
	case f.Kind == notExecutable:
		return fmt.Sprintf("%s cannot be executed in the job's tree. If it is the project's, commit it with `git add --chmod=+x`; if not, add its folder to sandbox_readable in your config.", cmp.Or(name, "A program"))
	case f.Kind == missing && strings.HasPrefix(name, "../"):
		return fmt.Sprintf("%s lies outside the repository, and the job's tree has no such neighbour. Fetch it with setup in .subagy.toml.", name)
	case f.Kind == missing && inCheckout:
		return fmt.Sprintf("%s is in your checkout but not in the commit. Commit it, or list it in .worktreeinclude.", name)
	case f.Kind == missing:
		return fmt.Sprintf("%s was not found. Check its spelling, install it with setup in .subagy.toml, or pass a variable that locates it with env_pass in your config.", cmp.Or(name, "A program"))
	}
	return "If it works in your checkout, it may need an ignored file (list it in .worktreeinclude) or a variable (add it to env_pass in your config)."
}

// inCheckout reports whether the user's folder has the file that a check in dir missed.
func (f fault) inCheckout(root, dir string) bool {
	info, err := os.Lstat(filepath.Join(root, dir, f.Name))
	return f.Name != "" && err == nil && (!info.IsDir() || strings.Contains(f.Name, "/"))
}

// askedFor reports whether a plan's task names what is missing, which makes it the job's to provide.
func (f fault) askedFor(p job.Plan) bool {
	return f.Name != "" && mentions(p.Title+"\n"+p.Body+"\n"+strings.Join(p.Acceptance, "\n"), path.Base(f.Name))
}

// mentions reports whether text holds name, and not as a part of a longer word.
func mentions(text, name string) bool {
	inWord := func(i int) bool { return i >= 0 && i < len(text) && namePattern().MatchString(text[i:i+1]) }
	for at := 0; name != ""; at++ {
		i := strings.Index(text[at:], name)
		if at += i; i < 0 {
			break
		}
		if !inWord(at-1) && !inWord(at+len(name)) {
			return true
		}
	}
	return false
}

// noisePattern finds what differs between two runs that fail for the same reason:
// times, line numbers, addresses, process ids and temporary names.
var noisePattern = lazy(`[\d.]+ ?(?:[mµn]?s|sec\w*)\b|[\d-]+T[\d_:.]+Z?|:\d+|\(\d+,\d+\)|^\s*\d+|line \d+|\b(?:0x)?[0-9a-f]{6,}\b|\d{4,}|/(?:tmp|var/folders)/\S+`)

// fingerprint returns a sorted digest of each line of a failure's output, or nil if there are too many to compare.
func fingerprint(output string) []uint32 {
	const mostLines = 20000
	if strings.Count(output, "\n") > mostLines {
		return nil
	}
	digests := []uint32{0}
	for _, l := range linesOf(job.Uncolored(output)) {
		digests = append(digests, crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(noisePattern().ReplaceAllString(l.text, "")), " "))))
	}
	slices.Sort(digests)
	return digests
}

// sameWay reports whether a check failed as it did before: with the same exit code, and saying
// nothing new. One that has fallen silent may have stopped sooner.
func sameWay(now, before checkRun) bool {
	if before.Passed || now.ExitCode != before.ExitCode || now.Lines == nil || len(now.Lines) == 1 && len(before.Lines) > 1 {
		return false
	}
	rest := before.Lines
	for _, digest := range now.Lines {
		i, found := slices.BinarySearch(rest, digest)
		if !found {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}
