package source

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// Dangling says which of the files that remain import a Python or JavaScript module that has been removed.
func Dangling(removed []string, remaining iter.Seq[File]) (found []string) {
	type use struct {
		file string
		imported
	}
	var uses []use
	present, folders, offered := Names{}, Names{}, Names{}
	for file := range remaining {
		present[moduleOf(file.Path)] = true
		for dir := path.Dir(file.Path); file.language() == python && dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
		if file.language() == python && slices.ContainsFunc(removed, func(gone string) bool { return path.Dir(moduleOf(gone)) == moduleOf(file.Path) }) {
			for name := range Declared(file) { // a package may now hold what its module held
				offered[moduleOf(file.Path)+"/"+name] = true
			}
		}
		for _, i := range imports(file) {
			if slices.ContainsFunc(removed, func(gone string) bool { return path.Base(moduleOf(gone)) == path.Base(i.module) }) {
				uses = append(uses, use{file.Path, i})
			}
		}
	}
	for _, u := range uses {
		for _, gone := range removed {
			module := moduleOf(gone)
			// Python looks an absolute name up in folders that are no packages themselves.
			root, fits := strings.CutSuffix("/"+module, "/"+u.module)
			fits = fits && (root == "" || u.absolute && (!present[root[1:]] || path.Base(root) == "src"))
			fits = fits && importLanguage(gone) == importLanguage(u.file) && (!u.member || !offered[module] || path.Dir(module) == moduleOf(u.file))
			if fits && !present[module] && (!folders[module] || importLanguage(gone) != python) { // to Python, any folder is a package
				found = append(found, u.file+" imports "+gone)
			}
		}
	}
	return slices.Compact(found)
}

// imported is a module's path, with no ending.
type imported struct {
	module   string
	absolute bool // it starts at one of Python's roots, and not at the tree's
	member   bool // it may be a name inside the module before it
}

// importLanguage is the language of a file's imports.
func importLanguage(file string) language {
	if among(path.Ext(file), ".vue .svelte") {
		return javascript
	}
	return File{Path: file}.language()
}

// moduleOf returns the path by which a file is imported.
func moduleOf(file string) string {
	if importLanguage(file) != unknown {
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	if among(path.Base(file), "__init__ index") {
		return path.Dir(file)
	}
	return file
}

func imports(file File) (all []imported) {
	t, dir := scan(file), path.Dir(file.Path)
	for i, token := range t {
		switch lang := importLanguage(file.Path); {
		case lang == javascript && token.kind == text && strings.HasPrefix(token.value, ".") && (t.is(i-1, "from import") || t.is(i-2, "require import")):
			all = append(all, imported{module: moduleOf(path.Join(dir, token.value))})
		case lang == python && t.is(i, "from import") && t.at(i-1).last != token.line:
			all = append(all, pythonImports(t, i, dir)...)
		}
	}
	return all
}

// pythonImports reads the import statement that starts at token i of a file in dir.
func pythonImports(t tokens, i int, dir string) (all []imported) {
	dotted := func() (module string) {
		for i++; t.at(i).kind == word && !t.is(i, "import"); i += 2 {
			if module = path.Join(module, t[i].value); !t.is(i+1, ".") {
				i++
				break
			}
		}
		return module
	}
	from := imported{absolute: true}
	if t.is(i, "from") {
		for up := "."; t.is(i+1, "."); i, up = i+1, path.Join(up, "..") {
			from = imported{module: path.Join(dir, up)}
		}
		from.module, from.member = path.Join(from.module, dotted()), true
		all = append(all, imported{module: from.module, absolute: from.absolute})
		if t.is(i+1, "(") {
			i++
		}
	}
	for more := true; more; more = t.is(i, ",") {
		all = append(all, imported{path.Join(from.module, dotted()), from.absolute, from.member})
		if t.is(i, "as") {
			i += 2
		}
	}
	return all
}

// inImports tells for each token whether it is in a statement that imports.
func inImports(t tokens) []bool {
	in := make([]bool, len(t))
	for i := 0; i < len(t); i++ {
		if t.at(i-1).last == t[i].line || !t.is(i, "import from use const let var") {
			continue
		}
		last := i + 1
		for last = t.end(last); t.at(last+1).line == t.at(last).last && last+1 < len(t) && !t.is(last, ";") && !t.is(last, "require"); {
			last = t.end(last + 1)
		}
		if t.is(i, "import from use") || t.is(last, "require") {
			for ; i <= min(last, len(t)-1); i++ {
				in[i] = true
			}
			i--
		}
	}
	return in
}
