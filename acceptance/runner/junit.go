package runner

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"subagy/internal/job"
)

// readReports makes one record of the JUnit XML files that were written in the tree since a time.
func readReports(shared *tally, since time.Time) []Record {
	record := Record{Runner: "junit", Dir: "."}
	r := shared.results(&record)
	whole := true
	for _, file := range freshXML(shared.realTree, since) {
		before := len(record.Tests)
		whole = (readJUnit(r, file) || len(record.Tests) == before) && whole
	}
	if len(record.Tests) == 0 {
		return nil
	}
	if r.anyBad() {
		// Maven and Gradle stop at the first module that fails, and leave no word of it.
		record.Exit, whole = 1, false
	}
	r.finish(whole)
	return []Record{record}
}

// freshXML searches breadth first, and gives up after so many folders that any
// check stays quick. Folders that changed since then go to the front.
func freshXML(tree string, since time.Time) (files []string) {
	const mostFolders = 500
	isFresh := func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.ModTime().After(since)
	}
	skipped := oneOf("node_modules vendor venv site-packages testdata fixtures classes test-classes deps incremental")
	usual := oneOf("target build reports surefire-reports failsafe-reports test-results test-reports")
	folders := []string{tree}
	for i := 0; i < min(len(folders), mostFolders); i++ {
		entries, _ := os.ReadDir(folders[i]) // what cannot be read holds no report
		for _, entry := range entries {
			switch name := entry.Name(); {
			case strings.HasSuffix(name, ".xml") && isFresh(entry):
				files = append(files, filepath.Join(folders[i], name))
			case !entry.IsDir() || skipped(name) || strings.HasPrefix(name, "."):
			case usual(name) || i < mostFolders && len(folders) < 10*mostFolders && isFresh(entry):
				folders = slices.Insert(folders, i+1, filepath.Join(folders[i], name))
			default:
				folders = append(folders, filepath.Join(folders[i], name))
			}
		}
	}
	slices.Sort(files)
	return files
}

func readJUnit(r *results, name string) (whole bool) {
	file := open(name)
	defer file.Close()
	return parseJUnit(r, file)
}

// longestToken bounds the memory that one element's text takes, such as a suite's whole output.
const longestToken = 8 << 20

func parseJUnit(r *results, report io.Reader) (whole bool) {
	limited := &io.LimitedReader{R: report}
	decoder := xml.NewDecoder(limited)
	// Reports that declare another encoding are nearly always ASCII. One that is not is an error.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var test *Test
	var suites []string
	inFailure, isReport := false, false
	for {
		limited.N = longestToken
		token, err := decoder.Token()
		if err != nil {
			return isReport && errors.Is(err, io.EOF)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if isReport = isReport || strings.HasPrefix(name, "testsuite"); !isReport {
				return false
			}
			switch {
			case name == "testsuite":
				suites = append(suites, attribute(token, "name"))
			case name == "testcase":
				test = junitTest(r, token, suites)
			case test == nil || test.Status == Failed:
			case name == "skipped":
				test.Status = Skipped
			case name == "failure" || name == "error":
				test.Status, test.Message, inFailure = Failed, attribute(token, "message"), true
				test.MissingName = isMissingName(test.Message)
			}
		case xml.CharData:
			if inFailure && test != nil && len(test.Message) < longestMessage {
				test.Message += "\n" + string(token[:min(len(token), longestMessage)])
			}
		case xml.EndElement:
			inFailure = false
			if token.Name.Local == "testsuite" {
				suites = suites[:len(suites)-1]
			} else if token.Name.Local == "testcase" && test != nil {
				r.add(*test)
				test = nil
			}
		}
	}
}

func junitTest(r *results, element xml.StartElement, suites []string) *Test {
	test := &Test{Status: Passed, File: r.path(attribute(element, "file"))}
	test.Suite, test.Name = attribute(element, "classname"), cmp.Or(attribute(element, "name"), "(unnamed)")
	scans(attribute(element, "line"), "%d", &test.Line)
	switch {
	case len(suites) == 0:
	case r.record.Runner == "bun": // the outermost suite is the file, and the others are groups
		test.Suite, test.Name = r.path(suites[0]), strings.Join(append(slices.Clone(suites[1:]), test.Name), " > ")
	case test.Suite == "":
		test.Suite = suites[len(suites)-1]
	}
	return test
}

func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// readBun reads its report. The run is finished only if that names every file that did not load.
func readBun(r *results, folder string) bool {
	finished := readJUnit(r, filepath.Join(folder, "junit.xml"))
	unreported := 0
	for i := range r.record.Tests {
		if test := &r.record.Tests[i]; test.Name == "(unhandled error)" && test.Status == Failed {
			test.Name, test.Status = "", LoadError
			unreported--
		}
	}
	for line := range lines(filepath.Join(folder, "output")) {
		finished = finished && !strings.HasPrefix(job.Uncolored(line), "Bailed out after")
		if job.Uncolored(line) == "# Unhandled error between tests" {
			unreported++
		}
	}
	return finished && unreported <= 0
}
