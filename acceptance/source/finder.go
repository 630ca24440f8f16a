package source

// Finder is [FindTest] for many tests of one file, which it reads once.
func Finder(file File) func(name string, line int) (Test, bool) {
	tests := Tests(file)
	return func(name string, line int) (Test, bool) { return pick(tests, file.language(), name, line) }
}
