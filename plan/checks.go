package plan

import (
	"strings"

	"subagy/internal/config"
	"subagy/internal/lazy"
)

const oneCheckALine = `Start each check with "- ". For a command of several lines, write "- |" and indent them below it.`

var (
	unaryTestPattern  = lazy.Regexp(`^\[(?:\[\s|\s+(?:!\s+)?(?:-[a-zA-Z]\s|"?\$|\\\())`)
	binaryTestPattern = lazy.Regexp(`^\[\s+(?:!\s+)?(?:"[^"]*"|'[^']*'|[^\s"',]+)\s+(?:==?|!=|-(?:eq|ne|lt|le|gt|ge|nt|ot|ef))\s`)
	mappingPattern    = lazy.Regexp(`^\{? ?[\w-]+:(?:\s|$)`)
	loneWordPattern   = lazy.Regexp(`^\[\s+(?:"(?:[^"$]|\$[^("]* )[^"]*"|'[^']*'|[\w./-]+)\s+\]$`)
)

// isShellTest tells the shell's [ -f x ] and [[ ... ]] from a list.
func isShellTest(text string) bool {
	return unaryTestPattern().MatchString(text) || binaryTestPattern().MatchString(text)
}

// commandJoint returns what joins l to the unquoted command that ends on last,
// or "" if l is the next item. YAML would always join them, but joining two
// commands makes the second a mere argument of the first, never to be run.
func commandJoint(last, l line, isItem bool) (string, error) {
	switch {
	case isItem && !last.wrapsTo(l):
		return "", nil
	case isItem, cutComment(last.text) != last.text:
	case strings.HasSuffix(last.text, ` \`):
		return "\n", nil
	case endsInBackslash(last.text):
	case last.wrapsTo(l), continues(last.text, l.text):
		return " ", nil
	}
	return "", l.errorf("it is unclear whether %q is a check of its own or more of the one above", brief(l.text)).
		Hintf(oneCheckALine)
}

// continues reports whether two lines can only be parts of one command.
func continues(last, next string) bool {
	return strings.HasSuffix(last, "&&") || strings.HasSuffix(last, "|") ||
		strings.HasPrefix(next, "&&") || strings.HasPrefix(next, "|") || strings.HasPrefix(next, "-")
}

// vetFolding refuses a > block whose lines, once joined, would hide a command
// behind a comment or break a backslash's meaning.
func vetFolding(lines []line) error {
	for i, l := range lines[:len(lines)-1] {
		next := lines[i+1]
		joined := next.text != "" && l.indent == lines[0].indent && next.indent == l.indent
		commented := strings.HasPrefix(l.text, "#") || cutComment(l.text) != l.text
		if joined && (commented && !l.wrapsTo(next) || endsInBackslash(l.text)) {
			return l.errorf("> joins this line to the next, which changes what its # or \\ means").
				Hintf("Write | in place of >, and the lines run as typed.")
		}
	}
	return nil
}

// vetChecks refuses what cannot be the command that its author meant.
func vetChecks(items []item) error {
	for _, it := range items {
		if err := config.VetCommand(it.text); err != nil {
			return it.at.errorf("%s", err.Message).Hintf("%s", err.Hint)
		}
		cause := ""
		switch {
		case mappingPattern().MatchString(it.text):
			cause = "starts with a label, but a check is only a command"
		case it.text[0] == '-':
			cause = "starts with a dash, so it is not a whole command"
		case endsInBackslash(it.text):
			cause = "ends with a backslash, but no line continues it"
		case loneWordPattern().MatchString(it.text):
			cause = "is a list inside a list, which the shell would take for a test that cannot fail"
		default:
			continue
		}
		return it.at.errorf("the check %q %s", brief(it.text), cause).Hintf(oneCheckALine)
	}
	return nil
}
