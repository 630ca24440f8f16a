package source

import "strings"

// function is a named function, as a range of tokens.
type function struct {
	scope, name string // scope is like "Outer::Inner::"
	from, to    int
	isTest      bool
}

func functions(lang language, t tokens) []function {
	if lang == python {
		return pythonFunctions(t)
	}
	var all, modules []function
	for i := range t {
		name := t.at(i + 1)
		switch {
		case lang == golang && t.is(i, "func") && t[i].column == 0 && t.is(i+1, "("): // a method
			name = t.at(t.end(i+1) + 1)
		case lang == golang && t.is(i, "func"), lang == rust && t.is(i, "fn mod"), lang == javascript && t.is(i, "function"):
		case t.is(i, "= :=") && t.is(i+1, "func function async (") && (!t.is(i+1, "(") || t.is(t.end(i+1)+1, "=> :")):
			name = t.at(i - 1)
		default:
			continue
		}
		if name.kind != word {
			continue
		}
		f := function{name: name.value, from: i, to: bodyEnd(t, i)}
		for len(modules) > 0 && modules[len(modules)-1].to < i {
			modules = modules[:len(modules)-1]
		}
		if len(modules) > 0 {
			f.scope = modules[len(modules)-1].scope + modules[len(modules)-1].name + "::"
		}
		switch {
		case t.is(i, "mod") && len(modules) < deepest:
			modules = append(modules, f)
			continue
		case t.is(i, "fn"):
			f.from, f.isTest = rustAttributes(t, i)
		case t.is(i, "func"):
			f.isTest = f.name != "TestMain" && hasPrefix(f.name, "Test Example Fuzz")
		}
		all = append(all, f)
	}
	return all
}

// bodyEnd returns the last token of the function that starts at i: the last
// before a new line or a semicolon, with brackets skipped.
func bodyEnd(t tokens, i int) int {
	for steps := 0; steps < longestUnsure; steps++ {
		i = t.end(i)
		following := t.at(i + 1)
		goesOn := following.line == t[i].last || t.is(i, "=> , where") || t.is(i+1, "{ where -> .")
		if following.kind == none || !goesOn || t.is(i, ";") || following.inside != t[i].inside || t.is(i, "}") && t.is(i+1, "func fn function #") {
			break
		}
		i++
	}
	return i
}

// rustAttributes returns the first token of the function whose fn is at i, and whether it is marked as a test.
func rustAttributes(t tokens, i int) (from int, isTest bool) {
	for from = i; t.is(from-1, "pub async unsafe"); {
		from--
	}
	for t.is(from-1, "]") && t.is(t[from-1].partner-1, "#") {
		open := t[from-1].partner
		name := open + 1
		for t.is(name+1, "::") {
			name += 2
		}
		from, isTest = open-1, isTest || t.is(name, "test rstest test_case")
	}
	return from, isTest
}

// pythonFunctions goes by the indentation of each statement's first token.
func pythonFunctions(t tokens) (all []function) {
	type block struct {
		column, index int    // index is in all, or -1 for a class
		scope         string // of what it holds
	}
	var open []block
	decorated := -1
	for i, first := range t {
		if i > 0 && (first.inside >= 0 || first.partner >= 0 && first.partner < i || t[i-1].last == first.line || t.is(i-1, `\`)) {
			continue
		}
		for len(open) > 0 && open[len(open)-1].column >= first.column {
			if index := open[len(open)-1].index; index >= 0 {
				all[index].to = i - 1
			}
			open = open[:len(open)-1]
		}
		if decorated < 0 {
			decorated = i
		}
		if t.is(i, "@") {
			continue
		}
		around, keyword := block{index: -1}, i
		if len(open) > 0 {
			around = open[len(open)-1]
		}
		if t.is(i, "async") {
			keyword++
		}
		switch name := t.at(keyword + 1).value; {
		case len(open) >= deepest:
		case t.is(keyword, "class"):
			open = append(open, block{first.column, -1, around.scope + name + "::"})
		case t.is(keyword, "def"):
			open = append(open, block{first.column, len(all), around.scope})
			all = append(all, function{around.scope, name, decorated, len(t) - 1, around.index < 0 && strings.HasPrefix(name, "test")})
		}
		decorated = -1
	}
	return all
}

// hasPrefix reports whether a name starts with any of a list that spaces separate.
func hasPrefix(name, list string) bool {
	for prefix := range strings.SplitSeq(list, " ") {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
