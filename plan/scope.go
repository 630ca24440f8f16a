package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"subagy/internal/job"
)

// Scope is a set of paths in a repository. The zero Scope holds them all.
type Scope struct{ allow, deny []rule }

// rule is one glob of one entry.
type rule struct {
	entry string // as typed
	order int    // of the entry in its list
	glob  string // from the top of the repository
	lead  string // what every match starts with, short of the last slash
	slash bool   // it was typed as a folder
	files bool   // it is like *.go, and so does not name folders
}

// NewScope compiles a plan's scope or proof. Prefix is the folder that the
// patterns are relative to, from the top of the repository: "" or "svc/api".
func NewScope(prefix string, patterns []string) (Scope, error) {
	var s Scope
	room := maxRules
	for order, entry := range patterns {
		globs, err := globsOf(entry, room)
		if err != nil {
			return Scope{}, err
		}
		room -= len(globs)
		pattern, denies := strings.CutPrefix(strings.TrimSpace(entry), "!")
		rules := &s.allow
		if denies {
			rules = &s.deny
		}
		for _, glob := range withLiterals(globs, strings.TrimSpace(pattern)) {
			r := newRule(prefix, glob)
			if r.glob == ".." || strings.HasPrefix(r.glob, "../") {
				return Scope{}, job.Errorf(job.ExitUsage, "the pattern %q leads out of the project", brief(entry)).
					Hintf("Paths are relative to the folder that you run sub-agy in, and must stay inside the project.")
			}
			r.entry, r.order = entry, order
			*rules = append(*rules, r)
		}
	}
	return s, nil
}

// withLiterals adds the readings in which brackets and braces are part of a
// name, as in app/[id]/** and {{project}}/setup.py.
func withLiterals(globs []string, pattern string) []string {
	all := slices.Clone(globs)
	for _, glob := range globs {
		if strings.Contains(glob, "[") {
			all = append(all, escape(glob, "[]"))
		}
	}
	if strings.ContainsAny(pattern, `{\`) {
		all = append(all, escape(pattern, `[]{}\`))
	}
	return all
}

func newRule(prefix, glob string) rule {
	r := rule{slash: strings.HasSuffix(glob, "/")}
	name := path.Base(glob)
	wild := strings.ContainsAny(name, "*?")
	r.files = wild && !r.slash && strings.LastIndex(name, ".") > 0
	if wild && !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	if r.glob = path.Join(escape(prefix, `*?[]{}\`), glob); r.glob == "." {
		r.glob = "**"
	}
	r.lead = r.glob
	if i := strings.IndexAny(r.glob, `*?[\`); i >= 0 {
		r.lead = strings.TrimSuffix(r.glob[:i], "/")
	}
	return r
}

// match reports whether the rule names the file, or a folder that holds it.
func (r rule) match(file string) bool {
	return strings.HasPrefix(file, r.lead) &&
		(doublestar.MatchUnvalidated(r.glob, file) || !r.files && doublestar.MatchUnvalidated(r.glob+"/**", file))
}

// Match reports whether the scope holds a path, given from the top of the
// repository. A "!" entry takes away wherever it stands in the list; only a
// later entry that lies inside it gives something back.
func (s Scope) Match(path string) bool {
	matches := func(r rule) bool { return r.match(path) }
	if len(s.allow) > 0 && !slices.ContainsFunc(s.allow, matches) {
		return false
	}
	for _, deny := range s.deny {
		givesBack := func(r rule) bool {
			return r.order > deny.order && r.glob != deny.glob && r.match(path) && deny.match(unescaped(r.glob))
		}
		if deny.match(path) && !slices.ContainsFunc(s.allow, givesBack) {
			return false
		}
	}
	return true
}

func unescaped(glob string) string { return strings.ReplaceAll(glob, `\`, "") }
