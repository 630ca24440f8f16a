package checktree

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// strict closes a gap in bash -e, which goes on past a failing "a && b" or
// "! a", so that only a script's last line could fail that way. It follows each
// such line with a command that fails if the line did. That leaves $?, set +e
// and line numbers as they were.
func strict(script string) string {
	if !strings.Contains(script, "&&") && !strings.Contains(script, "!") {
		return script
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script // for bash to explain
	}
	var gaps []int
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
				gaps = append(gaps, int(next.Offset()))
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

	slices.Sort(gaps)
	var out strings.Builder
	done := 0
	for _, gap := range gaps {
		out.WriteString(script[done:gap] + "(exit $?); ")
		done = gap
	}
	return out.String() + script[done:]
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
