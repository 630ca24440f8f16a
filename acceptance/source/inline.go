package source

import "strings"

// SplitInlineTests parts a Rust file into its program and its test modules.
// Both parts keep their line numbers. Any other file is all program.
func SplitInlineTests(file File) (program, tests File) {
	if file.language() != rust || !strings.Contains(file.Text, "cfg(test)") && !strings.Contains(file.Text, "cfg(all(") {
		return file, File{Path: file.Path}
	}
	t, inTests := scan(file), map[int]bool{}
	for i := 0; i < len(t); i++ {
		if !t.is(i, "#") || t[i].inside >= 0 || !t.is(i+2, "cfg") || !onlyInTests(t, i+3) {
			continue
		}
		item := i
		for t.is(item, "#") {
			item = t.end(item+1) + 1
		}
		for t.is(item, "pub (") { // as in pub(crate)
			item = t.end(item) + 1
		}
		if last := t.end(item + 2); t.is(item, "mod") && last < len(t) {
			for line := t[i].line; line <= t[last].last; line++ {
				inTests[line] = true
			}
			i = last
		}
	}
	var parts [2]strings.Builder
	number := 0
	for line := range strings.Lines(file.Text) {
		own, other := &parts[0], &parts[1]
		if number++; inTests[number] {
			own, other = other, own
		}
		own.WriteString(line)
		other.WriteString("\n")
	}
	return File{file.Path, parts[0].String()}, File{file.Path, parts[1].String()}
}

// onlyInTests reports whether the condition that opens at i is (test) or (all(…, test, …)).
func onlyInTests(t tokens, i int) bool {
	if t.is(i+1, "all") {
		i += 2
	}
	for j := i + 1; j < t.end(i); j = t.end(j) + 1 {
		if t.is(j, "test") {
			return true
		}
	}
	return false
}
