package plan

import (
	"strings"

	"subagy/internal/config"
	"subagy/internal/lazy"
)

// kind is what a key holds, which decides what a comma, a # or a new line means.
type kind int

const (
	prose    kind = iota + 1 // sentences
	paths                    // patterns, file names or ids
	commands                 // shell commands
	title                    // one sentence
	setting                  // one word
)

// keys are those that a slip of the pen is refused for. id is too short to tell.
var keys = []string{
	"title", "scope", "acceptance", "constraints", "checks", "proof", "changes_tests", "after", "depends_on",
	"agent", "model", "effort", "timeout", "reviewer", "escalate", "best_of",
}

// keyOf returns the key that name spells, in our way or another tool's, and
// its kind. An unknown name has neither.
func keyOf(name string) (string, kind) {
	switch key := strings.ToLower(name); key {
	case "acceptance", "constraints":
		return key, prose
	case "scope", "proof", "after", "agent", "escalate", "dependencies":
		return key, paths
	case "checks":
		return key, commands
	case "title":
		return key, title
	case "id", "model", "effort", "timeout", "reviewer":
		return key, setting
	}
	switch letters(name) {
	case "acceptancecriteria":
		return "acceptance", prose
	case "changestests":
		return "changes_tests", paths
	case "dependson", "depends", "blockedby":
		return "depends_on", paths
	case "bestof":
		return "best_of", setting
	}
	return "", 0
}

// letters makes depends_on, dependsOn and "Depends on" alike.
func letters(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '-' || r == ' ' }), "")
}

func (k kind) isList() bool { return k == prose || k == paths || k == commands }

// meant returns the known key that an unknown one is a slip for.
func meant(name string) (string, bool) {
	name = letters(name)
	switch name {
	case "mode", "modal", "score", "slope", "alter", "tile", "roof", "review", "reviews", "reviewed", "reviewers", "escalated", "changesets":
		return "", false // a letter away from a key, but words of their own
	case "runafter":
		return "after", true
	case "verify", "checkcommand", "checkcommands", "testcommand", "testcommands":
		return "checks", true
	case "acceptancecriteria", "criteria", "accept":
		return "acceptance", true
	case "allowedfiles", "allowedpaths":
		return "scope", true
	}
	return config.Nearest(name, keys)
}

var (
	keyPattern      = lazy.Regexp(`^(["']?)([\pL_$][\pL\pN_./ -]*?)(["']?)[\s\pZ]*([:：])`)
	looseKeyPattern = lazy.Regexp(`^(?i:[-*{"'\s]*(?:scope|checks|proof|acceptance|constraints)[*"'\s]*[:：=])|^(?:scope|checks|proof)\s*(?:\[|$)`)
)

// cutKey splits "key: value". Only a known key may do without the space, so
// that "npm run test:unit" is not taken for a key.
func cutKey(text string) (name, value string, ok bool) {
	m := keyPattern().FindStringSubmatch(text[:min(len(text), 200)])
	if m == nil || m[1] != m[3] {
		return "", "", false
	}
	name, value = m[2], text[len(m[0]):]
	spaced := value == "" || value != strings.TrimSpace(value) || m[4] == "："
	if key, _ := keyOf(name); !spaced && key == "" {
		return "", "", false
	}
	return name, value, true
}

// namesKey reports whether a line tries to set one of our keys, however badly.
func namesKey(l line) bool {
	if name, _, ok := cutKey(l.text); ok {
		_, near := meant(name)
		return near
	}
	return looseKeyPattern().MatchString(l.text)
}
