package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"subagy/internal/environment"
	"subagy/internal/lazy"
)

// DropPaths makes a check fit for a tree from which the new tests in gone have
// been taken. old lists the tests and scripts that remain. It is not ok if
// nothing is left of the check that could run those.
func DropPaths(command environment.Command, gone, old []string, read func(file string) string) (_ environment.Command, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command.Line), "")
	if err != nil {
		return command, true
	}
	line, dropped, testsOld := command.Line, false, false
	for _, step := range slices.Backward(stepsOf(file.Stmts)) {
		from, to := step.Cmd.Pos().Offset(), step.Cmd.End().Offset()
		part := environment.Command{Line: line[from:to], Dir: command.Dir}
		rest, namesGone, namesOld := dropWords(part, gone, old)
		if namesGone && !namesOld {
			rest, dropped = "true", true
		} else {
			testsOld = testsOld || namesOld || slices.ContainsFunc(follow([]environment.Command{part}, read).steps, callsRunner)
		}
		line = line[:from] + rest + line[to:]
	}
	command.Line = line
	return command, !dropped || testsOld
}

// stepsOf takes apart lists of commands, but no pipeline.
func stepsOf(statements []*syntax.Stmt) (steps []*syntax.Stmt) {
	for _, statement := range statements {
		if list, ok := statement.Cmd.(*syntax.BinaryCmd); ok && (list.Op == syntax.AndStmt || list.Op == syntax.OrStmt) {
			steps = append(steps, stepsOf([]*syntax.Stmt{list.X, list.Y})...)
		} else if statement.Cmd != nil {
			steps = append(steps, statement)
		}
	}
	return steps
}

var wordPattern = lazy.Regexp(`(?:--test[ =])?[^\s;&|()-][^\s;&|()]*|[^\s;&|()]+`)

// takeTargets are followed by a word such as `test`, which is no path even where there is such a folder.
var takeTargets = slices.Concat(nodeRunners, strings.Fields("make just task rake go cargo deno mvn mvnw gradle gradlew mix dotnet swift composer tox nox manage.py"))

// dropWords takes the paths that are gone out of one step, and says which kinds it names.
func dropWords(step environment.Command, gone, old []string) (rest string, namesGone, namesOld bool) {
	first, wantsTarget := true, false
	rest = wordPattern().ReplaceAllStringFunc(step.Line, func(word string) string {
		name, _, _ := strings.Cut(strings.NewReplacer(`"`, "", "'", "").Replace(word), "::")
		isPath := strings.ContainsAny(name, "./") || !first && !wantsTarget
		first, wantsTarget = false, wantsTarget || slices.Contains(takeTargets, path.Base(name))
		target, isCargos := strings.CutPrefix(strings.Replace(name, "=", " ", 1), "--test ")
		isCargos = isCargos && strings.Contains(step.Line, "cargo")
		module := path.Join(step.Dir, strings.ReplaceAll(name, ".", "/")) + "/" // as unittest takes it, perhaps with a class
		name, isPath = path.Join(step.Dir, strings.TrimSuffix(target, "/...")), isPath || isCargos
		covers := func(file string) bool {
			if isCargos {
				return strings.HasSuffix("/"+file, "/tests/"+target+".rs")
			}
			return name == "." || file == name || strings.HasPrefix(file, name+"/") ||
				path.Ext(file) == ".py" && strings.HasPrefix(module, strings.TrimSuffix(file, ".py")+"/")
		}
		switch {
		case !isPath:
		case slices.ContainsFunc(old, covers):
			namesOld = true
		case slices.ContainsFunc(gone, covers):
			if namesGone = true; !isCargos && strings.HasPrefix(word, "--test ") { // as in node --test FILE
				return "--test"
			}
			return ""
		}
		return word
	})
	return rest, namesGone, namesOld
}
