package plan

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"subagy/internal/job"
)

// Limits on a scope, whose every rule is tried on every changed file.
const (
	maxRules   = 10_000
	maxPattern = 1024 // bytes
)

// globsOf returns an entry's globs, at most room of them and without its "!".
// Braces are expanded here, since each choice has its own answer to where it
// starts and whether it matches at any depth.
func globsOf(entry string, room int) ([]string, *job.Error) {
	pattern := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(entry), "!"))
	refuse := func(cause string) *job.Error {
		return job.Errorf(job.ExitUsage, "the pattern %q %s", brief(entry), cause)
	}
	switch {
	case strings.Trim(pattern, "{,}") == "":
		return nil, refuse("names no path").Hintf("Write a path or a glob, such as src/**.")
	case len(pattern) > maxPattern:
		return nil, refuse("is too long").Hintf("Keep each pattern to %d bytes.", maxPattern)
	case !doublestar.ValidatePattern(pattern):
		return nil, refuse("is not a valid glob").Hintf(`Close each [ and {, or put a \ before one that is part of a name.`)
	}
	globs, ok := expand(nil, pattern, room)
	if !ok {
		return nil, refuse("is one too many").
			Hintf("Name folders or use wildcards: at most %d patterns are allowed, counting each choice in braces.", maxRules)
	}
	for _, glob := range globs {
		if strings.HasPrefix(glob, "/") || strings.HasPrefix(glob, "~/") {
			return nil, refuse("is an absolute path").
				Hintf("Write it relative to the folder that you run sub-agy in; the job works in a copy elsewhere.")
		}
	}
	return slices.DeleteFunc(globs, func(glob string) bool { return glob == "" }), nil
}

// expand appends a glob for each choice in pattern's braces, and reports false
// if that makes more than limit.
func expand(globs []string, pattern string, limit int) ([]string, bool) {
	var cuts []int // the first brace, then each comma directly inside it
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			i += max(0, strings.IndexByte(pattern[i:], ']'))
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts, i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			cuts = append(cuts, i)
			ok := true
			for n := 1; n < len(cuts) && ok; n++ {
				globs, ok = expand(globs, pattern[:cuts[0]]+pattern[cuts[n-1]+1:cuts[n]]+pattern[i+1:], limit)
			}
			return globs, ok
		}
	}
	return append(globs, pattern), len(globs) < limit
}

// escape makes each of chars stand for itself in a glob, unless it already does.
func escape(glob, chars string) string {
	var out strings.Builder
	for i := 0; i < len(glob); i++ {
		if strings.IndexByte(chars, glob[i]) >= 0 {
			out.WriteByte('\\')
		} else if glob[i] == '\\' && i+1 < len(glob) {
			out.WriteByte('\\')
			i++
		}
		out.WriteByte(glob[i])
	}
	return out.String()
}
