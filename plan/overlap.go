package plan

import (
	"path"
	"strings"
)

// Overlap returns an entry of s that could cover the same file as other. It
// makes up paths from each pair of entries and tries them on both scopes, so
// it raises no alarm without an example, and may miss an intricate one.
func (s Scope) Overlap(other Scope) (entry string, ok bool) {
	for _, a := range s.positive() {
		for _, b := range other.positive() {
			if !strings.HasPrefix(a.lead, b.lead) && !strings.HasPrefix(b.lead, a.lead) {
				continue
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
	files := []string{own, path.Join(path.Dir(own), path.Base(theirs))}
	tail := example(strings.TrimPrefix(other.glob[len(other.lead):], "/"))
	if r.lead != r.glob {
		files = append(files, r.lead+tail, path.Join(r.lead, tail))
	}
	if r.isFolder() {
		files = append(files, path.Join(own, tail), path.Join(own, path.Base(theirs)))
	}
	return files
}

// isFolder guesses from the name alone: "src" is one, "Makefile" and "a.go" are not.
func (r rule) isFolder() bool {
	name := path.Base(r.glob)
	return r.slash || name == strings.ToLower(name) && !strings.Contains(name, ".")
}

// example fills in a glob's wildcards.
func example(glob string) string {
	return unescaped(wildcardPattern().ReplaceAllString(strings.ReplaceAll(glob, "**/", ""), "${1}x"))
}

var wildcardPattern = lazy(`(^|[^\\])(?:\*+|\?)`)
