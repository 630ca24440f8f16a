package plan

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
)

func headed(header string) string { return "---\n" + header + "\n---\nTask.\n" }

func mustParse(t *testing.T, text string) job.Plan {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Errorf("%q: %v", text, err)
	}
	return p
}

func TestEveryKey(t *testing.T) {
	got := mustParse(t, headed(`title: "Fix #42"
scope: a/
references:
  - b.go
acceptance: works
constraints: ~
checks: make
proof: [a/*_test.go]
after: [one.md, 0042]
agent: codex
model: m-1.10 # the new one
effort: High
tags: [x]
timeout: 1d2h`))
	want := job.Plan{
		Title: "Fix #42", Scope: []string{"a/"}, Acceptance: []string{"works"}, Constraints: []string{},
		Checks: []string{"make"}, Proof: []string{"a/*_test.go"}, After: []string{"one.md", "0042"}, Body: "Task.",
		Context: "references:\n  - b.go\ntags: [x]", Agent: "codex", Model: "m-1.10", Effort: "high", Timeout: "1d2h",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestKeysForProofOrderAndMoreAgents(t *testing.T) {
	for header, want := range map[string]job.Plan{
		"proof: NONE":                               {ProofWaived: true},
		"proof:\n- none # a refactor":               {ProofWaived: true},
		"proof: ./none":                             {Proof: []string{"./none"}},
		"changes-tests: a_test.go, *.spec.ts":       {ChangesTests: []string{"a_test.go", "*.spec.ts"}},
		"depends_on: []":                            {},
		"Depends on: None":                          {},
		`dependsOn: [1, 0.10, "68-01", 01-PLAN.md]`: {DependsOn: []string{"1", "0.10", "68-01", "01-PLAN.md"}},
		"blocked_by:\n  - T1\nafter: a.md":          {DependsOn: []string{"T1"}, After: []string{"a.md"}},
		"depends_on: a\ndependencies: 2, 3":         {DependsOn: []string{"a", "2", "3"}, Context: "dependencies: 2, 3"},
		`id: "007"`:                                 {ID: "007", Context: `id: "007"`},
		"acceptance_criteria:\n- a":                 {Acceptance: []string{"a"}},
		"reviewer: codex:m-1":                       {Reviewer: "codex:m-1"},
		"escalate:\n- claude: big\n- codex":         {Escalate: []string{"claude:big", "codex"}},
		"best_of: 8\nagent: [agy, codex:m-1]":       {BestOf: 8, Agent: "agy,codex:m-1"},
	} {
		want.Title, want.Body = "Task.", "Task."
		// As text, an empty list is like none.
		if got := mustParse(t, headed(header)); fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
			t.Errorf("%q:\ngot  %+v\nwant %+v", header, got, want)
		}
	}
}

func TestATitleIsAboutTheTask(t *testing.T) {
	for body, want := range map[string]string{
		"<!--\nA note.\n-->\n\nAdd it.":           "Add it.",
		"<!-- a --> Add it. <!-- b -->":           "Add it.",
		"<objective>\nAdd it.\n</objective>":      "Add it.",
		`<task type="auto">Add it.</task>`:        "Add it.",
		"## Why\n\nAdd it.":                       "Add it.",
		"Overview\n========\n> **Goal:** Add it.": "Add it.",
		"# Task ID: 4\n# Title: Add it":           "Add it",
		"[![ci](a.svg)](b)\n***\n# Add it":        "Add it",
		"Make Vec<T> and <b> work":                "Make Vec<T> and <b> work",
		"Escape <!-- in names":                    "Escape <!-- in names",
		"Why is it slow?":                         "Why is it slow?",
		"<!-- Add it. -->":                        "Untitled plan",
	} {
		if p := mustParse(t, body); p.Title != want || p.Body != body {
			t.Errorf("%q: got title %q and body %q", body, p.Title, p.Body)
		}
	}
}

func TestNoListIsNull(t *testing.T) {
	data, err := json.Marshal(mustParse(t, "Task."))
	if err != nil || strings.Contains(string(data), "null") {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestLists(t *testing.T) {
	long := strings.Repeat("word ", 15) + "word"
	for header, want := range map[string][]string{
		"scope:\n- a\n- b":                               {"a", "b"},
		"scope:\n  -a\n  -b":                             {"a", "b"},
		"scope:\n  a\n  b":                               {"a", "b"},
		"scope: |\n  a\n  b":                             {"a", "b"},
		"scope:\n  [a,\n   b]":                           {"a", "b"},
		"scope: [\n  a,  # why\n  # c,\nb\n]":            {"a", "b"},
		"scope: \"a\", 'b'":                              {"a", "b"},
		"scope: `a`、`b`":                                 {"a", "b"},
		"scope: [id]/a, [id]/b":                          {"[id]/a", "[id]/b"},
		"scope: [[id].tsx, (g)/a]":                       {"[id].tsx", "(g)/a"},
		"scope:\n  - a # why\n\n  # - c\n  - b\n  -":     {"a", "b"},
		"scope:\n  - a,b.txt\n  - *\n  - null\n  - '~'":  {"a,b.txt", "*", "~"},
		"  'scope' : a\n  tags: b":                       {"a"},
		"scope:\n\u00a0\u00a0-\u00a0a":                   {"a"},
		"acceptance: [\n\"a: b\"\n]":                     {"a: b"},
		"scope: null":                                    {},
		"acceptance:\n1. a\n2) b\n10、c":                  {"a", "b", "c"},
		"acceptance:\n  - [ ] a\n  - [x] b\n  • c":       {"a", "b", "c"},
		"acceptance:\n  - a:\n    - b\n  - c":            {"a:", "b", "c"},
		"acceptance:\n  - fixes\n    #42 too":            {"fixes #42 too"},
		"acceptance: #42 is fixed":                       {"#42 is fixed"},
		"acceptance: [WIP] is gone":                      {"[WIP] is gone"},
		"acceptance: [f(a, b) works, 快，且对]":              {"f(a, b) works", "快，且对"},
		"acceptance: [a 5\" disk, \"b\"]":                {"a 5\" disk", "b"},
		"acceptance:\n- 'tis so\n- b":                    {"'tis so", "b"},
		"acceptance:\n- " + long + "\n  - and more":      {long + " - and more"},
		"acceptance:\n- 'it''s\n  - here\n\n  # too'":    {"it's - here\n# too"},
		"acceptance:\n- \"\\u4E2D\\xE9\\\n  \\ b\\\"\"":  {"中é b\""},
		"acceptance: [\"\\ud83d\\ude00\\U0001F600\"]":    {"😀😀"},
		"acceptance: \"C:\\new\\dir\"":                   {`C:\new\dir`},
		"acceptance:\n- >-\n  a\n  b\n\n  c\n- |\n  ---": {"a b\nc", "---"},
	} {
		p := mustParse(t, headed(header))
		if got := slices.Concat(p.Scope, p.Acceptance); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}

func TestHeaderAndBody(t *testing.T) {
	for _, c := range []struct{ text, scope, title, body string }{
		{"---\nscope: a\n...\n# Do it\n\nNow.", "a", "Do it", "# Do it\n\nNow."},
		{"---\nscope: a\n...\n---\nDo.", "a", "Do.", "Do."},
		{"—\nscope: a\n-----\nDo.", "a", "Do.", "Do."},
		{"    ---\n    scope: a\n    ---\n    Do.\n      This.", "a", "Do.", "Do.\n  This."},
		{"```yaml\n---\nscope: a\n---\n```\nDo.\n```\nx\n```", "a", "Do.", "Do.\n```\nx\n```"},
		{"```md\n---\nscope: a\n---\nDo.\n```\nx\n```\n```\n", "a", "Do.", "Do.\n```\nx\n```"},
		{"```md\n---\nscope: a\n---\nDo.\n```go\nx\n```\n```\nMore.", "a", "Do.", "Do.\n```go\nx\n```\nMore."},
		{"```go\nx()\n```", "", "x()", "```go\nx()\n```"},
		{"---\n---\nDo.", "", "Do.", "Do."},
		{"---\nNote: go slowly.\nThen stop.\n---\nDo.", "", "Note: go slowly.", "---\nNote: go slowly.\nThen stop.\n---\nDo."},
		{"#42 is\tback", "", "#42 is back", "#42 is\tback"},
		{strings.Repeat("长", 100), "", strings.Repeat("长", 79) + "…", strings.Repeat("长", 100)},
	} {
		p := mustParse(t, c.text)
		if strings.Join(p.Scope, ",") != c.scope || p.Title != c.title || p.Body != c.body {
			t.Errorf("%q: got scope %q, title %q, body %q", c.text, p.Scope, p.Title, p.Body)
		}
	}
}

func TestOrdinaryKeysAreContext(t *testing.T) {
	for _, header := range []string{
		"tags: a", "date: 2026-01-02", "author: me", "mode: fast", "owner: me", "score: 3", "agenda: x", "status: draft",
		"checklist: x", "effect: none", "timeline: soon", "later: x", "Related work: none", "负责人：我",
		"notes: |\n  checks: are slow", "notes:\n- 'a\n  scope: b'", "meta: {\n  a: 1\n}",
		"uid: 4", "reviewed: yes", "dependencies: [a] or b, c]", "id: [1, 2]",
	} {
		if p := mustParse(t, headed(header)); p.Context != header || p.Body != "Task." {
			t.Errorf("%q: got context %q, body %q", header, p.Context, p.Body)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "the plan is empty",
		" \n---\n":                              "the plan is empty",
		"a\n\x00":                               "line 2 holds binary data",
		"a\ncaf\xe9":                            "line 2 is binary or in another encoding",
		strings.Repeat("a", MaxSize+1):          "over the limit of 2 MB",
		"scope: a\nchecks: b\n---\nDo.":         "line 1: this looks like a header",
		"# Title\n---\nchecks: b\n---\nDo.":     "line 3: this looks like a header",
		"---\nscope: a\n---\nchecks: b\n---\nx": "line 4: this looks like a header",
		"---\nscope: a\n\nDo it.\n\n---\nMore.": `line 4: "Do it." is in the header`,
		headed(`checks = ["a"]`):                "line 2: \"checks = ",
		headed("tags: a\nchecks\n  - b"):        `line 3: "checks" is in the header`,
		headed("depend_on: [a]"):                `a slip for "depends_on"`,
		headed("changed_tests: a"):              `a slip for "changes_tests"`,
		headed("proof: [None, a_test.go]"):      "proof has both none and patterns",
		headed("changes_tests: /a"):             "changes_tests: the pattern",
		headed("best_of: 9"):                    `best_of is "9"`,
		headed("best_of: 0"):                    `best_of is "0"`,
		headed("best_of: three"):                `best_of is "three"`,
		headed("reviewer: [a, b]"):              "reviewer takes one value",
		headed("dependencies:\n  checks: b"):    "line 3: checks is indented",
		headed("check: a"):                      `a slip for "checks"`,
		headed("scpoe: a"):                      `a slip for "scope"`,
		headed("Criteria:\n- a"):                `a slip for "acceptance"`,
		headed("time-out: 1h"):                  `a slip for "timeout"`,
		headed("scope: a\nSCOPE: b"):            "line 3: scope is given twice",
		headed("scope: [a, b\nchecks: c"):       "line 2: the [ that opens scope is never closed",
		headed("scope: [a, b] c"):               `"c" follows the ]`,
		headed("scope: a, b]"):                  "a ] with no [",
		headed("scope: [a]\n  checks: b"):       "line 3: checks is indented",
		headed("acceptance:\n- a\n  checks: b"): "line 4: checks is indented",
		headed("tags:\n  - 'a'\n  checks: b"):   "line 4: checks is indented",
		headed("scope: &id001\n- a"):            "anchors",
		headed("scope:\n- a\n- /etc"):           `line 4: scope: the pattern "/etc" is an absolute path`,
		headed("proof:\n- a{b"):                 "line 3: proof: the pattern \"a{b\" is not a valid glob",
		headed("timeout: 30"):                   `line 2: timeout: "30" has no unit`,
		headed("effort: extreme"):               `there is no effort "extreme"`,
		headed("model: [a, b]"):                 "model takes one value",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Parse(text)
			wantRefusal(t, err, want)
		})
	}
}

// BenchmarkParse reads plans of the greatest size, in shapes that would expose
// work that grows faster than the plan.
func BenchmarkParse(b *testing.B) {
	for name, shape := range map[string][2]string{
		"body":      {"---\nBody\n", "some words\n"},
		"items":     {"checks:\n", "- a\n"},
		"wrapped":   {"acceptance:\n- a\n", "  b\n"},
		"flow":      {"acceptance: [", "a \"b, "},
		"quotation": {"acceptance:\n- \"a\n", "  - 'b\n"},
		"keys":      {"", "k: v\n"},
		"blank":     {"tags: a\n", "\n"},
	} {
		text := headed(shape[0] + strings.Repeat(shape[1], (MaxSize-100)/len(shape[1])))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, _ = Parse(text)
			}
		})
	}
}
