package source

import (
	"path"
	"strings"
)

const spoiled = "this file was broken on purpose, to see whether a check loads it"

// IsProgram reports whether a file is code that a check could load, and not
// documentation, data, a manifest or a tool's settings. The text is needed only
// for a file with no extension.
func IsProgram(file File) bool {
	_, ok := Unloadable(file)
	return ok
}

// Unloadable returns text to put in a program file's place, so that whatever
// builds, imports or runs it fails. For a script the text is well formed, so
// that a mere syntax check does not count as loading it.
func Unloadable(file File) (text string, isProgram bool) {
	name, ext := path.Base(file.Path), path.Ext(file.Path)
	if among(ext, ".go .rs .c .h .cc .cpp .cxx .hpp .m .java .kt .scala .cs .swift .zig .dart .hs .ml .ex .erl") {
		// The old text stays for its build constraints, which may leave the file out.
		return file.Text + "\n)]} " + spoiled + "\n", true
	}
	top, _, _ := strings.Cut(file.Path, "/")
	if among(top, "docs doc examples example") || strings.HasPrefix(top, ".") || strings.HasPrefix(name, ".") ||
		among(name, "setup.py noxfile.py gradlew mvnw") || strings.Contains(name, ".config.") || strings.Contains(name, ".conf.") {
		return "", false
	}
	interpreter := ""
	if strings.HasPrefix(file.Text, "#!") {
		interpreter = strings.TrimSuffix(file.lines(1, 1), "\n") + "\n"
	}
	runBy := func(program string) bool { return ext == "" && strings.Contains(interpreter, program) }
	switch {
	case file.language() == python, runBy("python"):
		// Not an Exception, which an optional import would catch.
		return interpreter + `raise BaseException("` + spoiled + "\")\n", true
	case file.language() == javascript, runBy("node"):
		return interpreter + `throw new Error("` + spoiled + "\");\n", true
	case among(ext, ".vue .svelte"):
		return `<script>)]} ` + spoiled + "</script>\n", true
	case ext == ".php":
		return interpreter + "<?php )]} " + spoiled + "\n", true
	case among(ext, ".sh .bash .zsh"), runBy("sh"):
		return interpreter + `echo "` + spoiled + "\" >&2\nexit 1\n", true
	case among(ext, ".rb .pl .pm .lua .exs .r .R .jl .clj"), runBy("#!"):
		return interpreter + ")]} " + spoiled + "\n", true
	}
	return "", false
}
