package source

// Names is a set of identifiers.
type Names map[string]bool

// NamesIn returns the identifiers and keywords of a file, outside its comments
// and strings. It is not ok if the language is not known.
func NamesIn(file File) (_ Names, ok bool) {
	names := Names{}
	for _, token := range scan(file) {
		if token.kind == word {
			names[token.value] = true
		}
	}
	return names, file.language() != unknown
}

// Functions returns the names of the functions and methods that a file declares.
func Functions(file File) Names {
	names := Names{}
	for _, f := range functions(file.language(), scan(file)) {
		names[f.name] = true
	}
	return names
}
