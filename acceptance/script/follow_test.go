package script

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"subagy/internal/environment"
)

var sample = map[string]string{
	"suite.sh":        "#!/bin/sh\n. ./lib.sh\n. \"$(dirname \"$0\")/ci/env.sh\"\n./app --version\n./tools/lint.sh\n",
	"loop.sh":         "./loop.sh\n",
	"link":            "tools/real.sh",
	"package.json":    `{"scripts": {"pretest": "node gen.js", "test": "npm run unit", "unit": "node --import tsx run.mjs && npm test", "other": "node other.js"}}`,
	"Makefile":        "CC := cc\n.PHONY: all\nall: unit\nunit: gen ; @./unit.sh\ngen:\n\t@$(PYTHON) gen.py \\\n\t  --fast\n\t$(MAKE) -C web\nother:\n\t./other.sh\n",
	"web/GNUmakefile": "first:\n\tsh web.sh\n",
	"web/Makefile":    "first:\n\tsh unused.sh\n",
}

func TestFindScripts(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./...": "",
		"./run.sh -v":   "run.sh",
		`CI=1 timeout 5 bash -o pipefail "a b.sh"`: "a b.sh",
		"python3.12 -u ../run.py data.txt":         "../run.py",
		"python -m tools.check":                    "tools/check.py",
		"python -m app":                            "",
		"uv run .venv/bin/python run.py":           "run.py",
		"go run gen.go":                            "gen.go",
		"bash -ec 'cd web && ./run'":               "web/run",
		"(cd web; ./a); ./b":                       "b web/a",
		"./run.sh | tee log":                       "run.sh",
		"./run.sh >/dev/null 2>errors":             "run.sh",
		"/usr/bin/tool; if":                        "",
		"./loop.sh":                                "loop.sh",
		"./link":                                   "link tools/real.sh",
		"npm test":                                 "gen.js run.mjs",
		"make V=1":                                 "gen.py unit.sh web/web.sh",
		"make other":                               "other.sh",

		// These run the program under test.
		"sh suite.sh":               "ci/env.sh suite.sh tools/lint.sh",
		". ./lib.sh; add 1 2":       "",
		`[ "$(./app)" = hi ]`:       "",
		"./app | grep hi":           "",
		"./app > got; cmp got want": "",
		"bash -n app.sh":            "",
		"node --check app.js":       "",
		"./check.sh | grep ok":      "check.sh",
	} {
		found := Find([]environment.Command{{Line: line}}, func(file string) string { return sample[file] }).Scripts
		if got := strings.Join(slices.Sorted(maps.Keys(found)), " "); got != want {
			t.Errorf("%s: found %q, want %q", line, got, want)
		}
	}
}

// Whatever the files hold, the search ends, and finds clean paths.
func FuzzFindScripts(f *testing.F) {
	for _, text := range sample {
		f.Add("make; npm test; sh a.sh", text)
	}
	f.Add(`./a.sh`, `cd t; ./test.sh; "$X/test.sh"; make -C a; npm --prefix b test`)
	f.Fuzz(func(t *testing.T, line, text string) {
		reads := 0
		found := Find([]environment.Command{{Line: line, Dir: "svc"}}, func(string) string {
			if reads++; reads > 4*mostFollowed {
				t.Fatal("too many files were read")
			}
			return text
		})
		for file := range found.Scripts {
			if file != path.Clean(file) || path.IsAbs(file) {
				t.Errorf("found %q", file)
			}
		}
	})
}
