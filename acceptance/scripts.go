package acceptance

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// scripts returns the files that the checks run as their own scripts, on the
// base: those that they name, and those that these, npm or make go on to run.
func (j *judge) scripts(ctx context.Context) map[string]bool {
	finder := scriptFinder{
		found: map[string]bool{}, followed: map[string]bool{},
		read: func(file string) string {
			text, _ := j.Repo.Blob(ctx, j.Base+":"+file) // most words are not files
			return text
		},
	}
	for _, command := range j.commands {
		finder.shell(command.Line, command.Dir)
	}
	return finder.found
}

type scriptFinder struct {
	read     func(file string) string
	found    map[string]bool
	followed map[string]bool // npm scripts and make targets
}

var (
	interpreters = []string{"sh", "bash", "zsh", "dash", ".", "source", "node", "tsx", "deno", "ruby", "perl", "php", "python", "lua", "Rscript"}
	wrappers     = []string{"env", "exec", "time", "timeout", "nice", "command", "npx", "uv", "poetry", "bundle", "run", "xvfb-run"}
	comparers    = []string{"grep", "diff", "cmp", "jq", "wc", "head"}
	nodeRunners  = []string{"npm", "pnpm", "yarn", "bun"}
)

// shell looks through shell code that starts in dir. A program whose output is
// captured or compared is what is being tested, not what does the testing.
func (f *scriptFinder) shell(code, dir string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		return
	}
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.BinaryCmd:
			if call, ok := node.Y.Cmd.(*syntax.CallExpr); ok && node.Op == syntax.Pipe && len(call.Args) > 0 {
				return !slices.Contains(comparers, call.Args[0].Lit())
			}
		case *syntax.CallExpr:
			words := literals(node.Args)
			if len(words) == 2 && words[0] == "cd" && !strings.Contains(words[1], "$") {
				dir = path.Join(dir, words[1])
			} else {
				f.call(words, dir)
			}
		}
		return true
	}
	syntax.Walk(file, visit)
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

func (f *scriptFinder) call(words []string, dir string) {
	for len(words) > 0 && (slices.Contains(wrappers, words[0]) || strings.Contains(words[0], "=") || strings.IndexAny(words[0], "-0123456789") == 0) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	program, args := path.Base(words[0]), words[1:]
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-C" || arg == "--prefix" }); i >= 0 && i+1 < len(args) {
		dir, args = path.Join(dir, args[i+1]), slices.Delete(slices.Clone(args), i, i+2)
	}
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "run" })

	switch {
	case program == "make":
		f.make(operands, dir)
	case len(operands) > 0 && slices.Contains(nodeRunners, program):
		f.npm(operands[0], dir)
	case len(operands) > 0 && (slices.Contains(interpreters, strings.TrimRight(program, "0123456789.")) || program == "." || program == "go" && args[0] == "run"):
		if slices.Contains(args, "-c") {
			f.shell(operands[0], dir)
		} else {
			f.script(operands[0], dir)
		}
	case strings.Contains(words[0], "/"):
		f.script(words[0], dir)
	}
}

func (f *scriptFinder) script(word, dir string) {
	if i := strings.LastIndex(word, "$/"); i >= 0 { // most likely the script's own folder, or the top
		for _, file := range slices.Collect(maps.Keys(f.found)) {
			f.script(word[i+2:], path.Dir(file))
		}
		word = word[i+2:]
	}
	file := path.Join(dir, word)
	if f.found[file] || path.IsAbs(word) || len(f.found) > 100 {
		return
	}
	f.found[file] = true
	text := f.read(file)
	if firstLine, _, _ := strings.Cut(text, "\n"); path.Ext(file) == ".sh" || strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh") {
		f.shell(text, dir)
	}
}

func (f *scriptFinder) once(kind, dir, name string) bool {
	key := kind + "\x00" + dir + "\x00" + name
	first := !f.followed[key]
	f.followed[key] = true
	return first
}

func (f *scriptFinder) npm(name, dir string) {
	if !f.once("npm", dir, name) {
		return
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(f.read(path.Join(dir, "package.json"))), &manifest) // a broken one runs nothing
	for _, stage := range []string{"pre", "", "post"} {
		f.shell(manifest.Scripts[stage+name], dir)
	}
}

// make follows the rules for targets, or the first rule if there are none.
func (f *scriptFinder) make(targets []string, dir string) {
	if !f.once("make", dir, strings.Join(targets, " ")) {
		return
	}
	wanted, first := false, len(targets) == 0
	for line := range strings.Lines(strings.ReplaceAll(f.read(path.Join(dir, "Makefile")), "\\\n", " ")) {
		if recipe, ok := strings.CutPrefix(line, "\t"); ok {
			if wanted {
				f.shell(strings.NewReplacer("$(MAKE)", "make", "$(PYTHON)", "python", "$$", "$").Replace(strings.TrimLeft(recipe, "@-+")), dir)
			}
			continue
		}
		names, needs, isRule := strings.Cut(line, ":")
		if !isRule || strings.ContainsAny(names, "=#") || strings.HasPrefix(needs, "=") || strings.HasPrefix(names, ".") {
			continue
		}
		wanted = first || slices.ContainsFunc(strings.Fields(names), func(name string) bool { return slices.Contains(targets, name) })
		first = false
		needs, inline, _ := strings.Cut(needs, ";")
		if prerequisites := strings.Fields(needs); wanted && len(prerequisites) > 0 {
			f.make(prerequisites, dir)
		}
		if wanted {
			f.shell(strings.TrimLeft(inline, " @-+"), dir)
		}
	}
}
