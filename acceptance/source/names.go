package source

import (
	"path"
	"strings"

	"subagy/internal/lazy"
)

// Names is a set of identifiers.
type Names map[string]bool

// NamesIn returns the identifiers and keywords of a file, outside its comments
// and the plain text of its strings. It is not ok if the language is not known.
func NamesIn(file File) (_ Names, ok bool) {
	names := Names{}
	for _, token := range scan(file) {
		switch token.kind {
		case word:
			names[token.value] = true
		case text:
			for _, match := range interpolated().FindAllStringSubmatch(token.value, -1) {
				names[match[1]], names[match[2]] = true, true
			}
		}
	}
	delete(names, "")
	return names, file.language() != unknown
}

// interpolated finds the name or member that a string has between braces.
var interpolated = lazy.Regexp(`\{(\w+)(?:[\w.()]*\.(\w+))?`)

// Functions returns the names of the functions and methods that a file declares.
func Functions(file File) Names {
	names := Names{}
	for _, f := range functions(file.language(), scan(file)) {
		names[f.name] = true
	}
	return names
}

// Declared returns the names that a file offers to others: its functions, types, fields,
// constants and what a Python package's `__init__` imports. It leaves out locals, and what is merely used.
func Declared(file File) Names {
	t, lang := scan(file), file.language()
	names, local := Names{}, inImports(t)
	if stem(file.Path) == "__init__" {
		clear(local)
	}
	for _, f := range functions(lang, t) {
		if !local[f.from] {
			names[f.name] = true
			for i := f.from; i <= f.to; i++ {
				local[i] = true
			}
		}
	}
	for i, token := range t {
		inList := t.is(i-1, "{ ,") || t.is(i-1, "(") && t.is(i-2, "import")
		if token.kind == word && !local[i] && !among(token.value, keywords) &&
			(t.at(i-1).last != token.line || inList && !t.is(i+1, ". (") || t.is(i-1, declaring) || t.is(i-1, ". ::") && t.is(i+1, "= ;")) {
			names[token.value] = true
		}
	}
	return names
}

const (
	declaring = "class type const var let struct enum trait interface mod static pub import as async get set"
	keywords  = declaring + " package use from export default module exports await def func fn function impl return if elif else for while " +
		"switch case try catch except finally with throw raise new pass this self true false True False None nil null undefined _"
)

// Aliases returns the other names that a file gives to some names or modules as it imports them.
func Aliases(file File, names Names) Names {
	t, aliases := scan(file), Names{}
	for i, token := range t {
		if token.kind == word && names[token.value] && t.is(i+1, "as") {
			aliases[t.at(i+2).value] = true
		}
		// All that is taken from a module that is not there is missing, whatever it is called.
		from, to := i, i
		switch {
		case token.kind == word && names[token.value] && t.is(i+1, "import"): // from a.module import b
			for to = t.end(i + 2); t.at(to+1).line == t.at(to).last && to < i+longestUnsure; {
				to++
			}
		case token.kind == text && names[stem(token.value)] && (t.is(i-1, "from") || t.is(i-2, "require import") || file.language() == golang && t.at(i-1).line == token.line && t.at(i-1).kind == word):
			for from > max(0, i-longestUnsure) && (t[from-1].last == t[from].line || t[from].inside > t[i].inside || t.is(from, "}")) && !t.is(from-1, ";") {
				from--
			}
		}
		for j := from; j <= to && from < to; j++ {
			if bound := t.at(j); bound.kind == word && !among(bound.value, keywords+" require") {
				aliases[bound.value] = true
			}
		}
	}
	return aliases
}

// stem returns a file's name without its folder and ending.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// ModuleName returns what a file is called in an import. It is "" for Go, which imports no files.
func ModuleName(file File) string {
	if file.language() == golang {
		return ""
	} else if among(stem(file.Path), "__init__ index mod") {
		return path.Base(path.Dir(file.Path))
	}
	return stem(file.Path)
}
