package checktree

import "mvdan.cc/sh/v3/syntax"

// forOldBash closes the gaps of bash 3.2, which macOS has. There -e goes on past
// a failing [[ ]] or (( )), and past a loop or block whose redirection fails.
// Each now ends in a simple command that fails, which every version heeds.
func forOldBash(file *syntax.File) (additions []addition) {
	var open []syntax.Node // from the file down to the node being visited
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			open = open[:len(open)-1]
			return true
		}
		switch node := node.(type) {
		case *syntax.Word: // -e is off in a substitution
			return false
		case *syntax.TestClause, *syntax.ArithmCmd:
			additions = append(additions, addition{node.Pos(), "{ "}, addition{node.End(), " || false; }"})
		case *syntax.Stmt:
			if _, isBody := open[len(open)-1].(*syntax.FuncDecl); !isBody {
				additions = append(additions, aroundRedirected(node)...)
			}
		}
		open = append(open, node)
		return true
	})
	return additions
}

// aroundRedirected fails a compound command that was never entered. Its status
// cannot tell that, since the last line inside it may rightly have left any.
func aroundRedirected(stmt *syntax.Stmt) []addition {
	switch stmt.Cmd.(type) {
	case *syntax.WhileClause, *syntax.ForClause, *syntax.IfClause, *syntax.CaseClause, *syntax.Block:
	default:
		return nil
	}
	if len(stmt.Redirs) == 0 || stmt.Redirs[0].Pos().Offset() < stmt.Cmd.End().Offset() {
		return nil
	}
	return []addition{
		{stmt.Cmd.Pos(), "{ _entered=; { _entered=1; "},
		{stmt.Cmd.End(), "; }"},
		{stmt.Redirs[len(stmt.Redirs)-1].Word.End(), `; _status=$?; test -n "$_entered"; (exit $_status) && :; }`},
	}
}
