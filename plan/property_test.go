package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"subagy/internal/job"
)

// render writes a list in a style that the test draws.
func render(t *rapid.T, key string, items []string) string {
	if rapid.IntRange(0, 4).Draw(t, "flow") == 0 {
		data, _ := json.MarshalIndent(items, "", rapid.SampledFrom([]string{"", "  "}).Draw(t, "indent"))
		return key + ": " + string(data) + "\n"
	}
	margin := rapid.SampledFrom([]string{"", "  ", "    ", "\t"}).Draw(t, "margin")
	bullet := rapid.SampledFrom([]string{"- ", "* ", "1. ", "2) "}).Draw(t, "bullet")
	text := key + ":\n"
	for _, it := range items {
		below := "\n" + margin + "    "
		styles := []string{strconv.Quote(it), "|-" + below + strings.ReplaceAll(it, "\n", below)}
		if !strings.Contains(it, "\n") {
			styles = append(styles, it, "'"+strings.ReplaceAll(it, "'", "''")+"'", ">"+below+it)
		}
		text += margin + bullet + rapid.SampledFrom(styles).Draw(t, "style") + "\n"
		text += rapid.SampledFrom([]string{"", "", "\n", "# a comment\n"}).Draw(t, "gap")
	}
	return text
}

func TestRenderedPlansReadBack(t *testing.T) {
	joined := func(parts *rapid.Generator[string], with string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(parts, 1, 3), func(s []string) string { return strings.Join(s, with) })
	}
	var (
		pattern  = rapid.SampledFrom([]string{"*.go", "src/**/*.{ts,tsx}", "!gen/", "[slug].tsx", "docs/my notes.md", "文档", "1.10"})
		sentence = rapid.StringMatching(`[a-z中][a-z :#,'"\\{}\[\]，😀-]{0,100}\.`)
		command  = joined(rapid.SampledFrom(typedCommands), "\n")
	)
	rapid.Check(t, func(t *rapid.T) {
		lists := map[string][]string{
			"scope":      rapid.SliceOfN(pattern, 0, 4).Draw(t, "scope"),
			"acceptance": rapid.SliceOfN(joined(sentence, "\n"), 0, 4).Draw(t, "acceptance"),
			"checks":     rapid.SliceOfN(command, 0, 4).Draw(t, "checks"),
			"tags":       {"a", "b"},
		}
		header := ""
		for _, key := range rapid.Permutation([]string{"scope", "acceptance", "checks", "tags"}).Draw(t, "order") {
			header += render(t, key, lists[key])
		}
		text := strings.ReplaceAll(headed(header), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
		p, err := Parse(text)
		if err != nil || p.Body != "Task." || !slices.Equal(p.Scope, lists["scope"]) ||
			!slices.Equal(p.Acceptance, lists["acceptance"]) || !slices.Equal(p.Checks, lists["checks"]) {
			t.Fatalf("%s\ngot %+v, %v", text, p, err)
		}
	})
}

// FuzzParse holds Parse to its contract: a usage error with a hint, or a plan
// whose checks are safe to run and read back the same when written out.
func FuzzParse(f *testing.F) {
	for _, file := range corpus(f) {
		f.Add(contents(f, file))
	}
	for _, command := range typedCommands {
		f.Add(headed("checks:\n- " + command + "\n- >\n  a\n  b\nproof: [\"\\u00e9\", 'b']"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text)
		if err != nil {
			wantRefusal(t, err, "")
			return
		}
		if p.Title == "" || strings.Contains(p.Title, "\n") || p.Body == "" {
			t.Fatalf("title %q, body %q", p.Title, p.Body)
		}
		Warnings(p)
		header := "checks:"
		for _, check := range p.Checks {
			if check == "" || check[0] == '`' {
				t.Fatalf("check %q", check)
			}
			header += fmt.Sprintf("\n- %q", check)
		}
		if again := mustParse(t, headed(header)); !slices.Equal(again.Checks, p.Checks) {
			t.Fatalf("%q read back as %q", p.Checks, again.Checks)
		}
	})
}

// FuzzScope checks that a pattern and its negation divide the paths between them.
func FuzzScope(f *testing.F) {
	f.Add("svc/[a]", "../**/*.{ts,tsx}", "svc/b/c.ts")
	f.Add("", `app/[id]/\*`, "app/[id]/*")
	f.Fuzz(func(t *testing.T, prefix, pattern, path string) {
		s, err := NewScope(prefix, []string{pattern})
		if _, ok := errors.AsType[*job.Error](err); ok || strings.HasPrefix(strings.TrimSpace(pattern), "!") {
			return
		}
		negated, negErr := NewScope(prefix, []string{"!" + pattern})
		if err != nil || negErr != nil {
			t.Fatal(err, negErr)
		}
		if s.Match(path) == negated.Match(path) {
			t.Fatalf("the pattern and its negation both say %v", s.Match(path))
		}
		if entry, ok := s.Overlap(negated); ok {
			t.Fatalf("%q overlaps its negation", entry)
		}
	})
}
