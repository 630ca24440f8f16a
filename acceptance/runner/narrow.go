package runner

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// longestCommand keeps a shell line under Linux's limit for one argument.
const longestCommand = 100 << 10

// Command is a runner's command line, to be run under a new [Recorder].
type Command struct {
	Argv []string
	// Dir is absolute.
	Dir string
	// Env is to be appended to the environment, after the recorder's.
	Env []string
}

// Narrow returns the command that runs some of a record's tests again in tree,
// which need not be the one it was recorded in. A key with no Name stands for
// its whole Suite. The command may run other tests too, or report them as
// skipped. It runs none of the steps that came before the runner, such as a build. Confirm from its
// record that the tests ran: a filter that matches nothing is no error.
func (h Hooks) Narrow(tree string, record Record, tests []Key) (command Command, ok bool) {
	narrow := adapters[record.Runner].narrow
	if narrow == nil || len(tests) == 0 || len(record.Argv) == 0 || slices.ContainsFunc(tests, func(test Key) bool { return test.Suite == "" }) {
		return command, false
	}
	paths := strings.NewReplacer(treeMark, tree, hooksMark, h.Dir)
	command.Dir = filepath.Join(tree, record.Dir)
	for _, entry := range record.Env {
		command.Env = append(command.Env, paths.Replace(entry))
	}
	suites := make([]Key, len(tests))
	for i, test := range tests {
		suites[i] = Key{Dir: test.Dir, Suite: test.Suite}
	}
	for _, wanted := range [][]Key{tests, suites} {
		command.Argv = nil
		for _, arg := range narrow(record, wanted) {
			command.Argv = append(command.Argv, paths.Replace(arg))
		}
		if len(command.Argv) > 0 && len(command.Shell()) < longestCommand {
			return command, true
		}
	}
	return Command{}, false
}

// Shell returns the command as one line for bash, with every word quoted.
func (c Command) Shell() string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	words := []string{"cd", quote(c.Dir), "&&"}
	for _, entry := range c.Env {
		if name, value, _ := strings.Cut(entry, "="); isShellName(name) {
			words = append(words, name+"="+quote(value))
		}
	}
	words = append(words, "exec", "--")
	for _, arg := range c.Argv {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

func isShellName(name string) bool {
	const digits = "0123456789"
	return name != "" && !strings.Contains(digits, name[:1]) &&
		strings.Trim(strings.ToLower(name), "_abcdefghijklmnopqrstuvwxyz"+digits) == ""
}

// suitesOf lists the tests' files or packages relative to the runner's folder,
// each starting with a dot so that it is not read as a flag.
func suitesOf(record Record, tests []Key) []string {
	return distinct(tests, func(test Key) string { return fromDir(record, test.Suite) })
}

func fromDir(record Record, file string) string {
	rel, _ := filepath.Rel(record.Dir, file) // both are relative to the tree
	if rel == "." || !filepath.IsLocal(rel) {
		return rel
	}
	return "./" + rel
}

// distinct maps tests to words, sorted and without repeats.
func distinct(tests []Key, word func(Key) string) []string {
	words := make([]string, len(tests))
	for i, test := range tests {
		words[i] = word(test)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// namePattern returns a regular expression, for Go and JavaScript alike, that
// matches exactly the tests' names as the runner's filter sees them. It is
// empty if a whole suite is wanted.
func namePattern(tests []Key, filtered func(name string) string) string {
	if wantsSuite(tests) {
		return ""
	}
	names := distinct(tests, func(test Key) string { return regexp.QuoteMeta(filtered(test.Name)) })
	return "^(" + strings.Join(names, "|") + ")$"
}

// wantsSuite reports whether any of the tests cannot be picked by name.
func wantsSuite(tests []Key) bool {
	return slices.ContainsFunc(tests, func(test Key) bool { return test.Name == "" || len(test.Name) > longestName-4 })
}

// option is a flag with its value, or a positional argument, whose name is empty.
type option struct {
	name  string
	words []string
}

// parseOptions groups args. takesValue says whether a flag, named without its
// dashes and given with no "=", is followed by a value.
func parseOptions(args []string, takesValue func(name string) bool) (options []option) {
	for len(args) > 0 {
		name, count := "", 1
		if flag, _, hasValue := strings.Cut(args[0], "="); strings.HasPrefix(flag, "-") {
			name = strings.TrimPrefix(flag[1:], "-")
			if name == "" {
				name = flag
			} else if !hasValue && len(args) > 1 && !strings.HasPrefix(args[1], "-") && takesValue(name) {
				count = 2
			}
		}
		options, args = append(options, option{name, args[:count]}), args[count:]
	}
	return options
}

// dropOptions returns the words of all options but those with the given names.
func dropOptions(options []option, names ...string) (words []string) {
	for _, option := range options {
		if !slices.Contains(names, option.name) {
			words = append(words, option.words...)
		}
	}
	return words
}

// oneOf returns a test for the words of a list that spaces separate.
func oneOf(list string) func(string) bool {
	return func(word string) bool { return slices.Contains(strings.Fields(list), word) }
}
