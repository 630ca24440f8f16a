package plan

import (
	"path"
	"strings"

	"subagy/internal/lazy"
)

// Overlap returns an entry of s that could cover the same file as other. It
// makes up paths from each pair of entries and tries them on both scopes, so
// it raises no alarm without an example, and may miss an intricate one.
func (s Scope) Overlap(other Scope) (entry string, ok bool) {
	tries := 2000 // pairs; it is only for a warning, which must not hold up a dispatch
	for _, a := range s.positive() {
		for _, b := range other.positive() {
			if !strings.HasPrefix(a.lead, b.lead) && !strings.HasPrefix(b.lead, a.lead) {
				continue
			}
			if tries--; tries < 0 {
				return "", false
			}
			for _, file := range append(a.examples(b), b.examples(a)...) {
				if a.match(file) && b.match(file) && s.Match(file) && other.Match(file) {
					return a.entry, true
				}
			}
		}
	}
	return "", false
}

// positive is the rules that admit paths. A scope of only "!" entries admits
// all the rest; one with no entries claims nothing.
func (s Scope) positive() []rule {
	if len(s.allow) == 0 && len(s.deny) > 0 {
		return []rule{{entry: s.deny[0].entry, glob: "**"}}
	}
	return s.allow
}

// examples makes up paths that r may match, shaped so that other may too.
func (r rule) examples(other rule) []string {
	own, theirs := example(r.glob), example(other.glob)
	files := []string{own, path.Join(path.Dir(own), path.Base(theirs)), blend(own, theirs)}
	tail := example(strings.TrimPrefix(other.glob[len(other.lead):], "/"))
	if r.lead != r.glob {
		files = append(files, r.lead+tail, path.Join(r.lead, tail))
	}
	if r.isFolder() {
		files = append(files, path.Join(own, tail), path.Join(own, path.Base(theirs)))
	}
	return files
}

// blend gives each made-up name in own the name that theirs has in that place.
func blend(own, theirs string) string {
	names, others := strings.Split(own, "/"), strings.Split(theirs, "/")
	for i, name := range names {
		if name == "x" {
			names[i] = others[min(i, len(others)-1)]
		}
	}
	return strings.Join(names, "/")
}

// isFolder guesses from the name alone: "src" is one, but not "a.go", "Makefile" or "LICENSE".
func (r rule) isFolder() bool {
	name := path.Base(r.glob)
	return r.slash || name != strings.ToUpper(name) && !strings.HasSuffix(name, "file") && !strings.Contains(name, ".")
}

// example fills in a glob's wildcards with "x".
func example(glob string) string {
	return unescaped(wildcardPattern().ReplaceAllString(strings.ReplaceAll(glob, "**/", ""), "${1}x"))
}

var wildcardPattern = lazy.Regexp(`(^|[^\\])(?:\*+|\?)`)
