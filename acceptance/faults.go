package acceptance

import (
	"hash/crc32"
	"path"
	"slices"
	"strings"

	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/lazy"
)

// diagnose returns the fault that a failed check shows, if any. tree is where it ran.
func diagnose(run checkRun, tree string) environment.Fault {
	tests := environment.NoTests
	if slices.ContainsFunc(run.bad(), ran) {
		tests = environment.SomeFailed
	} else if run.hasTests() {
		tests = environment.NoneFailed
	}
	return environment.Diagnose(run.Check, tree, tests)
}

// askedFor reports whether a plan's task names what is missing, which makes it the job's to provide.
func askedFor(f environment.Fault, p job.Plan) bool {
	return f.Name != "" && mentions(planText(p), path.Base(f.Name))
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
var noisePattern = lazy.Regexp(`[\d.]+ ?(?:[mµn]?s|sec\w*)\b|[\d-]+T[\d_:.]+Z?|:\d+|\(\d+,\d+\)|^\s*\d+|line \d+|\b(?:0x)?[0-9a-f]{6,}\b|\d{4,}|/(?:tmp|var/folders)/\S+`)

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

// offlinePattern finds an installer that could not reach its registry.
var offlinePattern = lazy.Regexp(`(?i)name resolution|NameResolutionError|(could not|couldn't|failed to) resolve (host|')|dns error|no such host|network is unreachable|` +
	`\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|ENOTCACHED|ERR_PNPM_NO_OFFLINE\w*)\b`)
