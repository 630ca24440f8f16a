// Package script reads checks as shell, and follows them through npm, make and
// scripts to what they run. It runs nothing.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"subagy/internal/environment"
	"subagy/internal/lazy"
)

// Files are those that say what some commands run.
type Files struct {
	// Scripts are those that they name, and those that these, npm or make go on to run.
	// The programs under test are left out, as far as they can be told apart.
	Scripts map[string]bool
	Recipes map[string]bool // the package.json files and makefiles on the way
}

// Find follows commands. read returns a file's text, or "" for a word that is no file.
func Find(commands []environment.Command, read func(file string) string) Files {
	f := follow(commands, read)
	return Files{f.found, f.recipes}
}

// NamedForTesting reports whether a script's path says that it tests or checks.
func NamedForTesting(file string) bool { return machineryPattern().MatchString(file) }

func follow(commands []environment.Command, read func(file string) string) *finder {
	f := &finder{read: read, found: map[string]bool{}, followed: map[string]bool{}, recipes: map[string]bool{}}
	for _, command := range commands {
		f.shell(command.Line, command.Dir)
	}
	return f
}

// mostFollowed bounds the files, npm scripts and make targets that are looked into.
const mostFollowed = 200

type finder struct {
	read     func(file string) string
	found    map[string]bool
	followed map[string]bool // npm scripts and make targets
	recipes  map[string]bool // the files that define those
	steps    [][]string      // the commands that it all comes down to, in order
	repeats  bool            // some run in a loop, or once for each package
	home     string          // the folder of the script being looked through
	// wary is set where a program is more likely to be under test than to do
	// the testing: inside a script, or when it is sourced or its output is kept.
	wary bool
}

var (
	interpreters = []string{"sh", "bash", "zsh", "dash", "node", "tsx", "deno", "ruby", "perl", "php", "python", "lua", "Rscript"}
	wrappers     = []string{"env", "exec", "time", "timeout", "nice", "command", "npx", "uv", "poetry", "bundle", "run", "xvfb-run"}
	comparers    = []string{"grep", "diff", "cmp", "jq", "wc", "head"}
	nodeRunners  = []string{"npm", "pnpm", "yarn", "bun"}
	parseOnly    = []string{"sh -n", "bash -n", "zsh -n", "dash -n", "node --check", "node -c", "ruby -c", "perl -c", "php -l"}

	machineryPattern = lazy.Regexp(`(?i)(^|[/._-])(tests?|checks?|lint|verify|validate|assert\w*|expect|smoke|ci|hack|run_?tests|runner|suite|harness)([/._-]|$)`)
)

// warily runs look with wary set.
func (f *finder) warily(look func()) {
	was := f.wary
	f.wary = true
	look()
	f.wary = was
}

// shell looks through shell code that starts in dir.
func (f *finder) shell(code, dir string) {
	if file, err := syntax.NewParser().Parse(strings.NewReader(code), ""); err == nil {
		f.walk(file, dir)
	}
}

func (f *finder) walk(top syntax.Node, dir string) {
	syntax.Walk(top, func(node syntax.Node) bool {
		if _, subshell := node.(*syntax.Subshell); subshell && node != top {
			f.walk(node, dir) // a cd in there ends with it
			return false
		}
		if !f.wary && keepsOutput(node) {
			f.warily(func() { f.walk(node, dir) })
			return false
		}
		switch node.(type) {
		case *syntax.ForClause, *syntax.WhileClause:
			f.repeats = true
		}
		if call, ok := node.(*syntax.CallExpr); ok {
			if words := literals(call.Args); len(words) == 2 && words[0] == "cd" && !strings.Contains(words[1], "$") {
				dir = path.Join(dir, words[1])
			} else {
				f.call(words, dir)
			}
		}
		return true
	})
}

// keepsOutput reports whether node captures, saves or compares what it runs.
func keepsOutput(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CmdSubst, *syntax.ProcSubst:
		return true
	case *syntax.BinaryCmd:
		call, ok := node.Y.Cmd.(*syntax.CallExpr)
		return ok && node.Op == syntax.Pipe && len(call.Args) > 0 && slices.Contains(comparers, call.Args[0].Lit())
	case *syntax.Stmt:
		return slices.ContainsFunc(node.Redirs, func(r *syntax.Redirect) bool {
			return r.Op == syntax.RdrOut && r.N == nil && r.Word.Lit() != "/dev/null" && path.Ext(r.Word.Lit()) != ".log"
		})
	}
	return false
}

// literals unquotes words, with "$" in place of each expansion.
func literals(args []*syntax.Word) []string {
	var flatten func(parts []syntax.WordPart) string
	flatten = func(parts []syntax.WordPart) (word string) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				word += part.Value
			case *syntax.SglQuoted:
				word += part.Value
			case *syntax.DblQuoted:
				word += flatten(part.Parts)
			default:
				word += "$"
			}
		}
		return word
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = flatten(arg.Parts)
	}
	return words
}

func (f *finder) call(words []string, dir string) {
	for len(words) > 0 && (slices.Contains(wrappers, words[0]) || strings.Contains(words[0], "=") || strings.IndexAny(words[0], "-0123456789") == 0) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	defer func(steps int) {
		if len(f.steps) == steps { // it led to no other
			f.steps = append(f.steps, words)
		}
	}(len(f.steps))
	program, args := path.Base(words[0]), words[1:]
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-C" || arg == "--prefix" }); i >= 0 && i+1 < len(args) {
		dir, args = path.Join(dir, args[i+1]), slices.Delete(slices.Clone(args), i, i+2)
	}
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "run" })
	language := strings.TrimRight(program, "0123456789.")

	switch {
	case program == "make":
		f.make(slices.DeleteFunc(operands, func(arg string) bool { return strings.Contains(arg, "=") }), dir)
	case len(operands) == 0:
		if strings.Contains(words[0], "/") {
			f.script(words[0], dir)
		}
	case slices.Contains(nodeRunners, program):
		f.repeats = f.repeats || slices.ContainsFunc(args, eachPackagePattern().MatchString)
		f.npm(operands[0], dir)
	case program == "." || program == "source":
		f.warily(func() { f.script(operands[0], dir) })
	case slices.Contains(parseOnly, language+" "+args[0]):
	case language == "python" && args[0] == "-m":
		if module := strings.ReplaceAll(operands[0], ".", "/"); machineryPattern().MatchString(module) {
			f.script(module+".py", dir)
		}
	case slices.Contains(interpreters, language) || program == "go" && args[0] == "run":
		if slices.ContainsFunc(args, commandFlagPattern().MatchString) {
			f.shell(operands[len(operands)-1], dir)
		} else { // an option may have a word of its own, as in -o pipefail
			f.script(operands[max(0, slices.IndexFunc(operands, func(arg string) bool { return strings.ContainsAny(arg, "./") }))], dir)
		}
	case strings.Contains(words[0], "/"):
		f.script(words[0], dir)
	}
}

var (
	commandFlagPattern = lazy.Regexp(`^-[eulx]*c$`)
	eachPackagePattern = lazy.Regexp(`^(-r|--recursive|-ws|(--)?workspaces|-F|--filter.*)$`)
)

func (f *finder) script(word, dir string) {
	if i := strings.LastIndex(word, "$/"); i >= 0 { // most likely the running script's own folder, or the top
		word = word[i+2:]
		f.script(word, f.home)
		dir = ""
	}
	file := path.Join(dir, word)
	if f.found[file] || path.IsAbs(word) || len(f.found) >= mostFollowed || f.wary && !machineryPattern().MatchString(file) {
		return
	}
	f.found[file] = true
	text := f.read(file)
	firstLine, _, _ := strings.Cut(text, "\n")
	switch {
	case text != "" && !strings.ContainsAny(text, " \n") && path.Ext(text) != "": // how git holds a link
		f.script(text, path.Dir(file))
	case path.Ext(file) == ".sh" || strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh"):
		outer := f.home
		f.home = path.Dir(file)
		f.warily(func() { f.shell(text, dir) })
		f.home = outer
	}
}
