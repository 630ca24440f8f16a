package checktree

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// strict makes every line of a script count under bash -e, on any version of
// bash. It only adds text, and leaves $?, set +e and line numbers as they were.
func strict(script string) string {
	if !strings.ContainsAny(script, "&![(<>") {
		return script
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script // for bash to explain
	}
	// Of two at one place, that which follows a line goes before that which opens the next.
	additions := slices.Concat(afterLists(file, script), forOldBash(file))
	slices.SortStableFunc(additions, func(a, b addition) int { return cmp.Compare(a.at.Offset(), b.at.Offset()) })
	var out strings.Builder
	done := uint(0)
	for _, a := range additions {
		out.WriteString(script[done:a.at.Offset()] + a.text)
		done = a.at.Offset()
	}
	return out.String() + script[done:]
}

type addition struct {
	at   syntax.Pos
	text string
}

const repeatStatus = "(exit $?); "

// afterLists closes a gap in bash -e, which goes on past a failing "a && b" or
// "! a", so that only a script's last line could fail that way. It follows each
// such line with a command that fails if the line did.
func afterLists(file *syntax.File, script string) (gaps []addition) {
	// list looks through statements, after which the word at end closes them.
	list := func(stmts []*syntax.Stmt, end syntax.Pos) {
		for i, stmt := range stmts {
			next := end
			if i+1 < len(stmts) {
				next = stmts[i+1].Pos()
				if strings.Contains(script[next.Offset():stmts[i+1].End().Offset()], "$?") {
					continue // the author sees to it
				}
			}
			if next.IsValid() && (stmt.Semicolon.IsValid() || next.Line() > stmt.End().Line()) && asserts(stmt) {
				gaps = append(gaps, addition{next, repeatStatus})
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl, *syntax.Word:
			return false
		case *syntax.File:
			list(node.Stmts, syntax.Pos{})
		case *syntax.Subshell:
			list(node.Stmts, syntax.Pos{})
		case *syntax.Block:
			list(node.Stmts, node.Rbrace)
		case *syntax.ForClause:
			list(node.Do, node.DonePos)
		case *syntax.WhileClause:
			list(node.Do, node.DonePos)
		case *syntax.IfClause:
			if node.Else != nil {
				list(node.Then, node.Else.Position)
			} else {
				list(node.Then, node.FiPos)
			}
		}
		return true
	})
	return gaps
}

// reactions are what follows && when it is short for "if".
var reactions = []string{"exit", "return", "false", "break", "continue", ".", "source"}

// asserts reports whether a statement's failure is one that bash -e passes
// over, though its author meant it to count.
func asserts(stmt *syntax.Stmt) bool {
	and, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if stmt.Background || !ok || and.Op != syntax.AndStmt {
		return stmt.Negated && !stmt.Background
	}
	last := and.Y
	if block, ok := last.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		last = block.Stmts[len(block.Stmts)-1]
	}
	switch then := last.Cmd.(type) {
	case *syntax.DeclClause:
		return false
	case *syntax.CallExpr:
		return len(then.Args) > 0 && !slices.Contains(reactions, then.Args[0].Lit())
	}
	return true
}
