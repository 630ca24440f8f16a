package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"subagy/internal/config"
	"subagy/plan"
)

// example is a fenced block of the manual.
type example struct{ page, language, text string }

func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

var fence = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

func examplesIn(t *testing.T, page string, languages ...string) (found []example) {
	t.Helper()
	for path, text := range manual(t) {
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			if strings.HasSuffix(path, page) && slices.Contains(languages, block[1]) {
				found = append(found, example{path, block[1], block[2]})
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("there are no %v examples in %s", languages, page)
	}
	return found
}

func TestReadmeShowsTheDemosOutput(t *testing.T) {
	t.Parallel()
	shown := examplesIn(t, "README.md", "text")[0].text
	if got := newWorld(t).must(nil, "demo", "--pretty"); !strings.Contains(got, shown) {
		t.Errorf("the demo prints:\n%s\nbut the README shows:\n%s", got, shown)
	}
}

func TestManualsPlansAreRead(t *testing.T) {
	t.Parallel()
	for _, e := range examplesIn(t, ".md", "markdown", "yaml") {
		if e.language == "yaml" {
			e.text = "---\n" + e.text + "---\nThe task.\n"
		}
		if parsed, err := plan.Parse(e.text); err != nil || parsed.Context != "" {
			t.Errorf("%s: %v, with unknown keys %q, in:\n%s", e.page, err, parsed.Context, e.text)
		}
	}
}

func TestManualUsesRealCommands(t *testing.T) {
	var lines []example
	inline := regexp.MustCompile("`(sub-agy [^`]+)`")
	for path, text := range manual(t) {
		for _, match := range inline.FindAllStringSubmatch(text, -1) {
			lines = append(lines, example{page: path, text: match[1]})
		}
	}
	for _, block := range examplesIn(t, ".md", "sh") {
		for _, line := range regexp.MustCompile(`(?m)^sub-agy .*`).FindAllString(block.text, -1) {
			lines = append(lines, example{page: block.page, text: line})
		}
	}
	// A comment, a pipe or a synopsis's placeholder ends the arguments.
	rest, quoted := regexp.MustCompile(` +([#|&(\[].*|COMMAND)$`), regexp.MustCompile(`"[^"]*"`)
	for _, line := range lines {
		if _, err := parseLine(rest.ReplaceAllString(quoted.ReplaceAllString(line.text, "TEXT"), "")); err != nil {
			t.Errorf("%s: %s: %v", line.page, line.text, err)
		}
	}
}

func TestManualsSettingsAreRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), config.RepoFile)
	t.Setenv(config.PathVariable, path)
	for _, e := range examplesIn(t, ".md", "toml") {
		if err := os.WriteFile(path, []byte(e.text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, asUsers := config.Load()
		if _, asRepos := config.LoadRepo(filepath.Dir(path)); asUsers != nil && asRepos != nil {
			t.Errorf("%s: %v; %v; in:\n%s", e.page, asUsers, asRepos, e.text)
		}
	}
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	link, heading, unsaid := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	for path, text := range manual(t) {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			page, _ := os.ReadFile(target)
			anchors := []string{""}
			for _, title := range heading.FindAllStringSubmatch(string(page), -1) {
				anchors = append(anchors, "#"+strings.ReplaceAll(unsaid.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			if !exists(target) || !slices.Contains(anchors, found[2]) {
				t.Errorf("%s: nothing at %s", path, found[0])
			}
		}
	}
}
