package runner

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func linesOf(text string) iter.Seq[string] {
	return strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n")
}

// parsers each read one runner's words, and report whether it finished.
var parsers = map[string]func(r *results, text string) bool{
	"events": func(r *results, text string) bool { return parseEvents(r, linesOf(text)) },
	"junit":  func(r *results, text string) bool { return parseJUnit(r, strings.NewReader(text)) },
	"go": func(r *results, text string) bool {
		finished, _ := parseGoOutput(linesOf(text), func(test Test) { r.add(test) })
		for _, test := range parseGoBuild(linesOf(text)) {
			r.add(test)
		}
		return finished
	},
	"cargo": func(r *results, text string) bool {
		finished, understood := parseCargo(linesOf(text), func(string) {}, func(test Test) { r.add(test) })
		parseCargoBuild(linesOf(text), cargoWorkspace{results: r})
		return finished && understood
	},
}

func parse(parser, text string) Record {
	record := Record{Dir: "."}
	r := newTally("/tree").results(&record)
	finished := parsers[parser](r, text)
	if r.anyBad() {
		record.Exit = 1
	}
	r.finish(finished)
	return record
}

const cargoHeading = "     Running unittests src/lib.rs (target/debug/deps/a-1)\nrunning 1 test\n"

var parserCases = []struct{ parser, text, want string }{
	{"events", `{"suite":"/tree/a.js","name":"a","status":"passed"}` + "\n" + `{"finished":true}`, "a.js: a passed"},
	{"events", `{"id":"1","name":"a"}` + "\n" + `{"finished":true}`, "(incomplete)\na failed"},
	{"events", `{"id":"1","name":"a","status":"failed"}` + "\n" + `{"id":"1","status":"passed"}`, "(incomplete)\na failed"},
	{"events", `{"name":"a","status":"failed","cause":"AssertionError: x is not defined"}` + "\n" + `{"finished":true}`, "a failed"},
	{"events", `{"name":"a","status":"great"}` + "\n" + `{"finished":true}`, "(incomplete)"},
	{"go", "\x16=== RUN   TestA\n--- FAIL: TestA\nno newline\x16--- PASS: TestA (0.00s)\n\x16PASS", "TestA passed"},
	{"go", "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS", "(incomplete)"},
	{"go", "\x16=== RUN   TestA\n\x16=== PAUSE TestA\n\x16=== RUN   TestB\npanic: test timed out", "(incomplete)\nTestB failed"},
	{"go", "# a [a.test]\n./a_test.go:3:2: undefined: F\nFAIL\ta [build failed]", "(incomplete)\na load_error (missing name)"},
	{"cargo", cargoHeading + "test a ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored;", "a passed"},
	{"cargo", cargoHeading + "test a ... ok\ntest a ... FAILED\ntest result: FAILED. 0 passed; 1 failed; 0 ignored;", "(incomplete)"},
	{"cargo", cargoHeading + "test a ... ", "(incomplete)\na failed"},
	{
		"junit", `<?xml version="1.0" encoding="ISO-8859-1"?><testsuites><testsuite name="s"><testcase name="a"><skipped/></testcase>` +
			`<testcase classname="c" name="b"><error message="no"/></testcase><testcase name="a"/></testsuite></testsuites>`,
		"c: b failed\ns: a passed #1\ns: a skipped",
	},
	{"junit", `<testsuite><testcase name="a"/><testc`, "(incomplete)\na passed"},
	{"junit", `<project><testcase name="a"/></project>`, "(incomplete)"},
}

func TestParsers(t *testing.T) {
	for _, c := range parserCases {
		if got := summary([]Record{parse(c.parser, c.text)}); got != c.want {
			t.Errorf("%s:\n%s\ngot:\n%s\nwant:\n%s", c.parser, c.text, got, c.want)
		}
	}
}

func FuzzParsers(f *testing.F) {
	for _, c := range parserCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for parser := range parsers {
			seen := map[Key]bool{}
			for _, test := range parse(parser, text).Tests {
				if seen[test.Key] || len(test.Message) > longestMessage || severity(test.Status) < 1 {
					t.Errorf("%s gave %+v", parser, test)
				}
				seen[test.Key] = true
			}
		}
	})
}

func TestManyFailuresStayWithinBounds(t *testing.T) {
	const count = 50_000
	record, message := Record{}, strings.Repeat("x", 2000)
	r := newTally("/tree").results(&record)
	parseGoOutput(func(yield func(string) bool) {
		for i := 0; i < count && yield(fmt.Sprint("\x16=== RUN   Test", i)) && yield(message) && yield(fmt.Sprint("\x16--- FAIL: Test", i)); i++ {
		}
	}, func(test Test) { r.add(test) })
	if len(record.Tests) != count || r.bytes > 6<<20 {
		t.Errorf("%d tests hold %d bytes of messages", len(record.Tests), r.bytes)
	}
}

func TestOnlyFreshReportsAreRead(t *testing.T) {
	p := newProject(t, map[string]string{"old.xml": `<testsuite name="s"><testcase name="a"/></testsuite>`})
	if err := os.Chtimes(filepath.Join(p.tree, "old.xml"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	p.expect("true")
	p.expect("mkdir -p m/target/reports; cp old.xml m/target/reports; touch -t 209901010000 m/target/reports/old.xml", "s: a passed")
}

func TestAPipeInARecordIsNotWaitedFor(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "events")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := slices.Collect(lines(pipe)); got != nil {
		t.Errorf("read %q", got)
	}
}

func TestAShellLineKeepsEveryWord(t *testing.T) {
	p := newProject(t, map[string]string{"a": ""})
	const word = "it's $(exit) `x` \\ *"
	got := p.bare(Command{Argv: []string{"sh", "-c", `printf %s "$A$0"`, word}, Dir: p.tree, Env: []string{"A=" + word, "B;exit=1"}}.Shell())
	if got.output != word+word {
		t.Errorf("got %q", got.output)
	}
}

func TestANarrowedRunKeepsWhatIsWantedAmongVeryManyTests(t *testing.T) {
	shared, record := newTally("/tree"), Record{Dir: "."}
	last := Key{Dir: ".", Suite: "a", Name: strconv.Itoa(2 * mostUnwanted)}
	shared.wanted = func(key Key) bool { return key == last }
	for i := range 3 * mostUnwanted {
		shared.results(&record).add(Test{Key: Key{Suite: "a", Name: strconv.Itoa(i)}, Status: Failed})
	}
	if len(record.Tests) != mostUnwanted+1 || record.Tests[mostUnwanted].Key != last {
		t.Errorf("%d tests are kept", len(record.Tests))
	}
}
