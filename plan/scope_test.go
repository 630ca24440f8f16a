package plan

import (
	"strings"
	"testing"
)

func scopeOf(t *testing.T, prefix, patterns string) Scope {
	t.Helper()
	s, err := NewScope(prefix, strings.Fields(patterns))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestScopeMatch(t *testing.T) {
	for _, c := range []struct{ prefix, patterns, in, out string }{
		{"svc", "", "a b/c", ""},
		{"", "README.md", "README.md", "docs/README.md README.md.bak"},
		{"", "src ./lib/", "src/a src/b/c lib/d", "srcs/a x/src/a"},
		{"", "*.go", "a.go b/c/d.go .e.go", "a.gox a.go/b.txt"},
		{"", "./*.go src/*.ts", "a.go src/a.ts", "b/a.go src/b/a.ts"},
		{"", "packages/*", "packages/a packages/a/b.ts", "a/packages/b"},
		{"", "src/**/*.{ts,tsx}", "src/a.ts src/b/c.tsx", "a.ts src/a.js"},
		{"", "{README.md,*.go,docs/}", "README.md a/b.go docs/c", "a/README.md"},
		{"", "app/[id]/page.tsx", "app/[id]/page.tsx app/i/page.tsx", "app/id/page.tsx"},
		{"", "app/[[...slug]]/*.{ts,tsx} [slug].tsx", "app/[[...slug]]/a.ts [slug].tsx", "a/[slug].tsx"},
		{"", "{{name}}/", "{{name}}/setup.py", "setup.py"},
		{"", ".", "a b/c", ""},
		{"svc/api", ".", "svc/api/a", "a svc/apis/a"},
		{"svc/api", "*.go", "svc/api/a.go svc/api/b/c.go", "a.go svc/a.go"},
		{"svc/api", "../lib ../../go.mod", "svc/lib/a go.mod", "svc/api/lib/a"},
		{"svc/api", "../..", "a", ""},
		{"a[b]/{c,d}*", "*.go ../e", "a[b]/{c,d}*/x.go a[b]/e", "ab/c/x.go a[b]/{c,d}y/x.go"},
		{"", "src !src/gen !*_test.go", "src/a.go", "src/gen/a.go src/a_test.go b.go"},
		{"", "!src/gen/** src/**", "src/a", "src/gen/a"},
		{"", "src !src/gen src/gen/keep.go", "src/a src/gen/keep.go", "src/gen/a.go"},
		{"svc", "!vendor/", "a svc/a vendor/a", "svc/vendor/a"},
	} {
		s := scopeOf(t, c.prefix, c.patterns)
		for paths, want := range map[string]bool{c.in: true, c.out: false} {
			for path := range strings.FieldsSeq(paths) {
				if s.Match(path) != want {
					t.Errorf("%q in %q: Match(%q) is not %v", c.patterns, c.prefix, path, want)
				}
			}
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"/etc":                      "absolute",
		"!~/x":                      "absolute",
		"{a,/b}":                    "absolute",
		"../../x":                   "leads out",
		"a/../../..":                "leads out",
		"!":                         "names no path",
		"{,}":                       "names no path",
		"a[":                        "not a valid glob",
		strings.Repeat("{a,b}", 40): "too many",
		strings.Repeat("a", 2000):   "too long",
	} {
		_, err := NewScope("svc", []string{pattern})
		wantRefusal(t, err, want)
	}
}

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"a.go", "./a.go", true},
		{"src", "src/a/b.go", true},
		{"src/**", "*.go", true},
		{"Sources", "*.swift", true},
		{"src/*.{ts,js}", "src/a*", true},
		{"src/a*.go", "src/*b.go", true},
		{"*/api/**", "svc/**/*.go", true},
		{"app/[id]/*", "app/[id]/page.tsx", true},
		{"!docs", "src", true},
		{"", "src", false},
		{"src/a", "src/ab", false},
		{"*.go", "*.ts", false},
		{"*.go", "README.md Makefile LICENSE", false},
		{"src/*.go", "src/a/*.go", false},
		{"src !src/gen", "src/gen/**", false},
	} {
		a, b := scopeOf(t, "", c.a), scopeOf(t, "", c.b)
		_, forth := a.Overlap(b)
		_, back := b.Overlap(a)
		if forth != c.want || back != c.want {
			t.Errorf("%q and %q: got %v and %v, want %v", c.a, c.b, forth, back, c.want)
		}
	}
	if entry, _ := scopeOf(t, "svc", "a.go b/").Overlap(scopeOf(t, "", "svc/b/c.go a.go")); entry != "b/" {
		t.Errorf("got the entry %q, want b/", entry)
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		headed("scope: only the login code"):              "looks like prose",
		headed("scope: src/ and its tests"):               "looks like prose",
		headed("scope: a.go b.go"):                        "looks like prose",
		headed("proof: tbd"):                              "looks like prose",
		headed(`scope: src\app`):                          "a path needs /",
		headed("scope: src/\nproof: test/"):               `does not let the job change: "test/"`,
		"Here it is:\n```\n---\nchecks: a\n---\nDo.\n```": "has a checks: line",
		headed("scope: [My Documents/, a/b c.md]"):        "",
		headed("scope: src/\nproof: *_test.go"):           "",
	} {
		got := Warnings(mustParse(t, text))
		if len(got) > 1 || (want == "") != (len(got) == 0) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
