package script

import (
	"testing"

	"subagy/internal/environment"
)

func TestEndsWithRunners(t *testing.T) {
	files := map[string]string{
		"package.json": `{"scripts": {"test": "tsc && jest", "all": "jest", "postall": "eslint ."}}`,
		"Makefile":     "lint:\n\tgo vet\ntest:\n\tgo test ./...\n\techo done\n",
	}
	for line, want := range map[string]bool{
		"go test ./...":                        true,
		"cd a && uv run python -m pytest -q":   true,
		"go vet ./... && go test ./...":        true,
		"npm test":                             true,
		"npx nyc tape 'test/*.js'":             true,
		"make lint test":                       true,
		"make test lint":                       false,
		"go test ./... && go vet ./...":        false,
		"go test ./a && go test ./b":           false,
		"npm run all":                          false,
		"pnpm -r test":                         false,
		"for d in a b; do go test ./$d; done":  false,
		"tox":                                  false,
		"go test ./a\ngo run ./cmd/test-again": false,
	} {
		if got := EndsWithRunners(environment.Command{Line: line}, 1, func(file string) string { return files[file] }); got != want {
			t.Errorf("%q: %v", line, got)
		}
	}
}
