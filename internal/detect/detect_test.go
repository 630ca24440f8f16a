package detect

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"subagy/internal/job"
)

func project(files map[string]string) fstest.MapFS {
	all := fstest.MapFS{}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return all
}

const withTest = `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`

func TestParts(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"":                                    {"README.md": "", "package.json": `{"scripts": {"test": "echo no test specified", "dev": "vite"}}`},
		"go test ./...":                       {"go.mod": "", "examples/go.mod": "", "Makefile": "test:\n"},
		"npm ci; npm test":                    {"package.json": withTest, "package-lock.json": ""},
		"npm test":                            {"package.json": withTest, "node_modules/x": ""},
		"npm run test:ci":                     {"package.json": `{"scripts": {"test": "jest --watch", "test:ci": "jest"}}`},
		"yarn install --immutable; yarn test": {"package.json": withTest, "yarn.lock": "#\n__metadata:"},
		"bun install --frozen-lockfile; bun run test":          {"package.json": withTest, "bun.lock": ""},
		"pnpm --recursive test":                                {"package.json": "{}", "pnpm-workspace.yaml": "", "node_modules/x": "", "a/package.json": withTest},
		"cargo test --workspace":                               {"Cargo.toml": "[workspace]", "a/Cargo.toml": ""},
		"uv run python -m pytest":                              {"pyproject.toml": "", "uv.lock": ""},
		".venv/bin/python -m pytest":                           {"tests/test_a.py": "", ".venv/pyvenv.cfg": ""},
		"make check":                                           {"Makefile": "test := 1\ncheck: all\n"},
		"cd ./api && go test ./...; cd './my web' && npm test": {"api/go.mod": "", "my web/package.json": withTest, "my web/node_modules/x": ""},
	} {
		var got []string
		for _, part := range Parts(project(files)) {
			if !part.Installed {
				got = append(got, part.Install...)
			}
			got = append(got, first(part.Tests)...)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNodeRoot(t *testing.T) {
	for want, files := range map[string]map[string]string{
		". pnpm":   {"pnpm-workspace.yaml": "", "a/b/node_modules/x": ""},
		". yarn 1": {"package.json": `{"workspaces": []}`, "package-lock.json": "", "node_modules/.yarn-integrity": ""},
		". bun":    {"package.json": `{"workspaces": [], "packageManager": "bun@1"}`},
		"a/b npm":  {"package.json": "{}", "yarn.lock": "", "a/b/node_modules/x": ""},
		"a/b bun":  {"pnpm-workspace.yaml": "", "a/b/bun.lock": ""},
		"a/b ":     {"package.json": "{}", "package-lock.json": ""},
	} {
		files["a/b/package.json"] = "{}"
		if root, manager := NodeRoot(project(files), "a/b"); root+" "+string(manager) != want {
			t.Errorf("got %s %s, want %s", root, manager, want)
		}
	}
}

func TestChoose(t *testing.T) {
	part := Part{Install: []string{"install"}, Installed: true, Build: []string{"build"}, Tests: []string{"all", "some"}, Others: []string{"lint"}}
	passes := func(n int) Trial { return Trial{Last: job.Check{Passed: true}, Counted: true, Passed: n} }
	for name, c := range map[string]struct {
		trials map[string]Trial // by setup and checks; the rest fail
		want   string
	}{
		"the first that works":         {map[string]Trial{"all": passes(9), "some": passes(2), "lint": passes(0)}, "all lint"},
		"a build first":                {map[string]Trial{"build all": passes(9)}, "build all"},
		"setup only if it is needed":   {map[string]Trial{"install all": passes(9)}, "install all"},
		"not one that runs no test":    {map[string]Trial{"all": passes(0), "some": passes(2)}, "some"},
		"old failures over a fragment": {map[string]Trial{"all": {Counted: true, Passed: 90, Failed: 1}, "some": passes(2)}, "all"},
		"not a linter that mends":      {map[string]Trial{"all": passes(9), "lint": {Last: job.Check{Passed: true}, Rewrote: true}}, "all"},
		"not a linter alone":           {map[string]Trial{"lint": passes(0)}, ""},
	} {
		choice, err := Choose([]Part{part}, func(setup, checks []string) (Trial, error) {
			return c.trials[strings.Join(slices.Concat(setup, checks), " ")], nil
		})
		if got := strings.Join(slices.Concat(choice.Setup, choice.Checks), " "); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
