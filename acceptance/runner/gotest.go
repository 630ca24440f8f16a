package runner

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// goMark starts the lines that package testing prints under -test.v=test2json.
const goMark = "\x16"

// readGo reads what go-exec.sh left for each package's test program.
func readGo(r *results, folder string) bool {
	finished := true
	ran := map[string]bool{}
	entries, _ := os.ReadDir(folder) // with no folder there are no results
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(filepath.Join(folder, entry.Name()), ".dir")
		if !ok {
			continue
		}
		dir := r.path(readText(stem + ".dir"))
		if dir == "" {
			finished = false
			continue
		}
		ran[dir] = true
		finished = readGoPackage(r, dir, stem) && finished
	}
	finished = readGoBuild(r, folder, ran) && finished
	slices.SortStableFunc(r.record.Tests, func(a, b Test) int { return strings.Compare(a.Suite, b.Suite) })
	failsFast := slices.ContainsFunc(slices.Concat(r.record.Argv, r.record.Env), func(word string) bool {
		return strings.Contains(word, "failfast")
	})
	return finished && (!failsFast || !r.anyBad())
}

func readGoPackage(r *results, dir, stem string) (finished bool) {
	declared := goDeclarations(r.realTree, dir)
	// Package testing creates the log before its first test. Without one, any
	// result was printed by something else.
	started, failed := exists(stem+".log"), false
	finished, rest := parseGoOutput(lines(stem+".out"), func(test Test) {
		top, _, _ := strings.Cut(test.Name, "/")
		test.Suite, test.File, test.Line = dir, declared[top].File, declared[top].Line
		if started {
			failed = failed || test.Status.Bad()
			r.add(test)
		}
	})
	exit := readExit(stem + ".exit")
	if exit > 0 && !failed {
		r.add(Test{Key: Key{Suite: dir}, Status: LoadError, Message: fmt.Sprintf("%sexit status %d", rest, exit)})
		return finished || !started
	}
	return (finished || !started) && exit >= 0 && (exit > 0) == failed
}

// goTest is a test that has started and not ended.
type goTest struct {
	output         excerpt
	parent, paused bool
}

// parseGoOutput reads a test program's output. It returns whether the program
// printed its last line, and the output that belongs to no test.
func parseGoOutput(output iter.Seq[string], add func(Test)) (finished bool, rest string) {
	var outside excerpt
	var ended []Test // held back until the next test, because a panic is printed after its results
	running, current := map[string]*goTest{}, &outside
	flush := func() {
		for _, test := range ended {
			add(test)
		}
		ended = nil
	}
	for line := range output {
		text, event, marked := strings.Cut(line, goMark)
		if text != "" || !marked {
			current.add(strings.TrimPrefix(text, "    "))
		}
		words := append(strings.Fields(event), "", "", "")
		verb, name := words[0]+" "+words[1], words[2]
		test := running[name]
		switch status := goStatuses[verb]; {
		case event == "PASS" || event == "FAIL":
			finished, current = true, &outside
		case verb == "=== RUN" && name != "" && len(running) < mostTests:
			flush()
			for i := range name {
				if parent := running[name[:i]]; name[i] == '/' && parent != nil {
					parent.parent = true
				}
			}
			test = &goTest{}
			running[strings.Clone(name)], current, finished, outside = test, &test.output, false, excerpt{}
		case verb == "=== NAME" && test == nil:
			current = &outside
		case test == nil:
		case status != "":
			if status != Failed {
				test.output = excerpt{}
			}
			ended = append(ended, Test{Key: Key{Name: name}, Status: status, Message: test.output.String(), Parent: test.parent})
			delete(running, name)
			current = &outside
		default:
			current, test.paused = &test.output, verb == "=== PAUSE"
		}
	}
	for i, test := range ended {
		if !finished && test.Status == Failed {
			ended[i].Message += outside.String()
		}
	}
	flush()
	for _, name := range slices.Sorted(maps.Keys(running)) {
		if test := running[name]; !test.paused {
			add(Test{Key: Key{Name: name}, Status: Failed, Message: neverEnded + test.output.String(), Parent: test.parent})
		}
	}
	return finished && len(running) == 0, outside.String()
}

const neverEnded = "the test started and never ended\n"

var goStatuses = map[string]Status{"--- PASS:": Passed, "--- FAIL:": Failed, "--- SKIP:": Skipped}

// goDeclarations finds the file and line of each function in a package's test files.
func goDeclarations(tree, dir string) map[string]Test {
	declared := map[string]Test{}
	entries, _ := os.ReadDir(filepath.Join(tree, dir)) // a test may have removed it
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		file, number := filepath.Join(dir, entry.Name()), 0
		for line := range lines(filepath.Join(tree, file)) {
			number++
			if rest, ok := strings.CutPrefix(line, "func "); ok {
				name, _, _ := strings.Cut(rest, "(")
				declared[name] = Test{File: file, Line: number}
			}
		}
	}
	return declared
}

// goValueFlags are the flags of `go test` that take a value.
var goValueFlags = oneOf(`C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode
	coverpkg coverprofile cpu cpuprofile fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list
	memprofile memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir
	run shuffle skip tags timeout toolexec trace vet`)

// narrowGo runs whole top-level tests, since a subtest may depend on those before it.
func narrowGo(r Record, tests []Key) []string {
	var flags, forProgram []string
	packages, seen := suitesOf(r, tests), false
	options := parseOptions(r.Argv[min(2, len(r.Argv)):], func(name string) bool { return goValueFlags(strings.TrimPrefix(name, "test.")) })
	pattern := namePattern(tests, func(name string) string { top, _, _ := strings.Cut(name, "/"); return top })
	for i, option := range options {
		name := strings.TrimPrefix(option.name, "test.")
		// After the packages, a word that is no flag can only be for the test program.
		if name == "args" || name == "--" || name == "" && seen && options[i-1].name != "" {
			forProgram = dropOptions(options[i:])
			break
		}
		switch {
		case name == "" && strings.HasSuffix(option.words[0], ".go"):
			if !seen {
				packages = nil
			}
			packages, seen = append(packages, option.words...), true
		case name == "":
			seen = true
		case name != "run" || pattern == "":
			flags = append(flags, option.words...)
		}
	}
	if pattern != "" {
		packages = append(packages, "-run="+pattern)
	}
	return slices.Concat([]string{"go", "test"}, packages, flags, forProgram)
}
