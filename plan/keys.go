package plan

import (
	"strings"

	"subagy/internal/config"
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

var keys = []string{"title", "scope", "acceptance", "constraints", "checks", "proof", "after", "agent", "model", "effort", "timeout"}

// kindOf is 0 for an unknown key.
func kindOf(key string) kind {
	switch key {
	case "acceptance", "constraints":
		return prose
	case "scope", "proof", "after":
		return paths
	case "checks":
		return commands
	case "title":
		return title
	case "agent", "model", "effort", "timeout":
		return setting
	}
	return 0
}

func (k kind) isList() bool { return k == prose || k == paths || k == commands }

// meant returns the known key that an unknown one is a slip for.
func meant(name string) (string, bool) {
	name = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '-' || r == ' ' }), "")
	switch name {
	case "mode", "modal", "score", "slope", "alter", "tile", "roof":
		return "", false // a letter away from a key, but words of their own
	case "dependson", "depends", "dependon", "blockedby", "runafter":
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
	keyPattern      = lazy(`^(["']?)([\pL_$][\pL\pN_./ -]*?)(["']?)[\s\pZ]*([:：])`)
	looseKeyPattern = lazy(`^(?i:[-*{"'\s]*(?:scope|checks|proof|acceptance|constraints)[*"'\s]*[:：=])|^(?:scope|checks|proof)\s*(?:\[|$)`)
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
	if !spaced && kindOf(strings.ToLower(name)) == 0 {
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
