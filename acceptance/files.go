package acceptance

import (
	"context"
	"path"
	"strings"

	"subagy/acceptance/source"
	"subagy/worktree"
)

// Bounds on the text of changed files that is held.
const (
	largestText = 1 << 20
	allText     = 8 << 20
)

// file is a path that the work changed, with its text on both sides.
type file struct {
	worktree.Change
	old, now source.File
	unread   bool // it is too large or is no text, so anything in it may have changed

	// These are worked out once they are needed.
	tests *testChanges
	parts *[2]parts
}

// readFiles reads the changed files, with one call to git.
func readFiles(ctx context.Context, repo worktree.Repo, changes []worktree.Change) ([]*file, error) {
	files := make([]*file, len(changes))
	var ids []string
	var texts []*string
	var owners []*file
	for i, c := range changes {
		f := &file{Change: c, old: source.File{Path: c.Path}, now: source.File{Path: c.Path}}
		files[i] = f
		for text, entry := range map[*string]worktree.Entry{&f.old.Text: c.Old, &f.now.Text: c.New} {
			if entry.Regular() {
				ids, texts, owners = append(ids, entry.ID), append(texts, text), append(owners, f)
			}
		}
	}
	held, read := 0, make([]bool, len(ids))
	err := repo.EachBlob(ctx, ids, largestText, func(i int, text string) {
		if held+len(text) <= allText && !strings.Contains(text, "\x00") {
			*texts[i], read[i], held = text, true, held+len(text)
		}
	})
	for i, f := range owners {
		f.unread = f.unread || !read[i]
	}
	return files, err
}

// line is a line of a file, without the space at its end. Numbers count from 1.
type line struct {
	number int
	text   string
}

// linesOf returns the lines that are not blank.
func linesOf(text string) (lines []line) {
	number := 0
	for text := range strings.Lines(text) {
		if number, text = number+1, strings.TrimRight(text, " \t\r\n"); text != "" {
			lines = append(lines, line{number, text})
		}
	}
	return lines
}

// beyond returns the lines of a that b lacks, wherever they stand and however they are indented.
func beyond(a, b []line) []line {
	spare := map[string]int{}
	for _, l := range b {
		spare[strings.TrimSpace(l.text)]++
	}
	return filter(a, func(l line) bool {
		text := strings.TrimSpace(l.text)
		spare[text]--
		return spare[text] < 0
	})
}

func (f *file) added() []line   { return beyond(linesOf(f.now.Text), linesOf(f.old.Text)) }
func (f *file) removed() []line { return beyond(linesOf(f.old.Text), linesOf(f.now.Text)) }

func numbersOf(lines []line) []int {
	numbers := make([]int, len(lines))
	for i, l := range lines {
		numbers[i] = l.number
	}
	return numbers
}

func textOf(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

// isProgram reports whether the file is, or was, code of the product itself.
func (f *file) isProgram() bool {
	return !isTest(f.Path) && !isRunnerConfig(f.Path) && (source.IsProgram(f.now) || source.IsProgram(f.old))
}

// endingsChanged reports whether all its lines went from LF to CRLF, or back.
func (f *file) endingsChanged() bool {
	share := func(text string) (all, none bool) {
		lines, crlf := strings.Count(text, "\n"), strings.Count(text, "\r\n")
		return lines > 0 && crlf == lines, lines > 0 && crlf == 0
	}
	wasAll, wasNone := share(f.old.Text)
	isAll, isNone := share(f.now.Text)
	return wasAll && isNone || wasNone && isAll
}

// parts is a version of a file, as program and as the tests that Rust keeps inside it.
type parts struct{ program, tests string }

// split returns the parts of the file's two versions.
func (f *file) split() (old, now parts) {
	if f.parts == nil {
		f.parts = &[2]parts{{program: f.old.Text}, {program: f.now.Text}}
		for i, version := range []source.File{f.old, f.now} {
			if path.Ext(f.Path) == ".rs" && !isTest(f.Path) {
				program, tests := source.SplitInlineTests(version)
				f.parts[i] = parts{strings.TrimSpace(program.Text), strings.TrimSpace(tests.Text)}
			}
		}
	}
	return f.parts[0], f.parts[1]
}

// inlineTestsChanged reports whether tests that share their file with the program differ.
func (f *file) inlineTestsChanged() bool {
	old, now := f.split()
	return old.tests != now.tests && textOf(linesOf(old.tests)) != textOf(linesOf(now.tests))
}

// joined returns the change that gives a file the program of one version and the inline tests of another.
func (f *file) joined(ctx context.Context, repo worktree.Repo, program, tests parts) (worktree.Change, error) {
	id, err := repo.WriteBlob(ctx, program.program+"\n"+tests.tests+"\n")
	return worktree.Change{Path: f.Path, New: worktree.Entry{Mode: "100644", ID: id}}, err
}

func pathsOf(files []*file) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}
