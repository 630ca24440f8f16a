package plan

import (
	"slices"
	"strings"
	"testing"
)

// typedCommands must come through unchanged as an item or as the key's value.
var typedCommands = []string{
	`go test ./... # all of them`,
	`grep -q '#fff' a.css`,
	`go test -tags a,b ./..., too`,
	`"./a b.sh" "x"`,
	`'./a b.sh' 'x'`,
	`"$GO" test`,
	`[ -f x ]`,
	`[ ! -d x ]`,
	`[ -f a,b ] && [ -f c ]`,
	`[ "$(wc -l < f)" -eq 3 ]`,
	`[ a = b ]`,
	`[[ $x == a* ]]`,
	`{ a; b; } > out`,
	`ls src/{a,b}.go`,
	`grep -E '\bfoo\.\n' f`,
	`find . -exec false {} \;`,
	`grep -q 你好，世界：f`,
	`! grep -r "TODO: x" .`,
	"test `id -u` != 0",
	`npm run test:unit`,
	`true`,
	`a  |  b`,
}

func TestChecksStayAsTyped(t *testing.T) {
	for _, command := range typedCommands {
		for _, lead := range []string{"checks: ", "checks:\n  - ", "checks:\n1. ", "checks:\n  ", "checks:\n- |\n  ", "checks: |\n  - "} {
			if got := mustParse(t, headed(lead+command)).Checks; !slices.Equal(got, []string{command}) {
				t.Errorf("%q: got %q", lead+command, got)
			}
		}
	}
}

func TestChecks(t *testing.T) {
	long := "go test " + strings.Repeat("./pkg ", 12) + "./a"
	for value, want := range map[string][]string{
		` [go vet ./..., go test ./...] # both`:   {"go vet ./...", "go test ./..."},
		` [ make ]`:                               {"make"},
		` [ "test a = b" ]`:                       {"test a = b"},
		` [ "a", 'b' ]`:                           {"a", "b"},
		` [echo "a, b]", ls {a,b}, [ -f x ]]`:     {`echo "a, b]"`, "ls {a,b}", "[ -f x ]"},
		` ["./a b" x, b]`:                         {`"./a b" x`, "b"},
		` ["a","b"]`:                              {"a", "b"},
		" [\n  a, # why\n  b # why\n]":            {"a", "b"},
		" `go test`":                              {"go test"},
		" [`a, b`, \"`c`\"]":                      {"a, b", "c"},
		"\n- `a` # why\n- ``b``\n- “c d”":         {"a", "b", "c d"},
		"\n- |\n  `a`":                            {"a"},
		` "grep -E '\d+\t' \"f\""`:                {`grep -E '\d+\t' "f"`},
		` "grep '\\b' f"`:                         {`grep '\b' f`},
		"\n- |\n  # why\n  a\n\n    - b\n- c":     {"# why\na\n\n  - b", "c"},
		"\n- |2-\n    a\n  b":                     {"a\nb"},
		" |\n  cd web\n  npm test":                {"cd web\nnpm test"},
		"\n- >-\n  go test\n  ./...":              {"go test ./..."},
		"\n-\n  a\n- b":                           {"a", "b"},
		"\n- " + long + "\n  ./b\n- c":            {long + " ./b", "c"},
		"\n- go test \\\n    ./...":               {"go test \\\n./..."},
		"\n- a &&\n  b\n- c\n  --flag\n  | d":     {"a && b", "c --flag | d"},
		"\n  - a\n   - b\n# - off\n - c\n  - # x": {"a", "b", "c"},
	} {
		if got := mustParse(t, headed("checks:"+value)).Checks; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestDoubtfulChecksAreRefused(t *testing.T) {
	for value, want := range map[string]string{
		"\n  echo start\n  go test":                       `line 4: it is unclear whether "go test" is a check of its own`,
		"\n- echo start\n  go test":                       "line 4: it is unclear whether",
		" [\n  echo start\n  go test\n]":                  "line 4: it is unclear whether",
		"\n- a # why\n  && b":                             "line 4: it is unclear whether",
		"\n- echo " + strings.Repeat("a", 80) + "\n  - b": "line 4: it is unclear whether",
		"\n  - a\n  b":                                    `line 4: it is unclear how "b" belongs`,
		" a\n  - b":                                       "line 3: it is unclear how",
		" [a]\n  - b":                                     "line 3: it is unclear how",
		"\nnpm run test:unit":                             "neither a key nor an item",
		"\necho done: ok":                                 "neither a key nor an item",
		" [go test -tags a,b]":                            "whether the comma",
		" [echo a，go test]":                               "whether the comma",
		" [cut -d, -f1 x]":                                "starts with a dash",
		" [make] && b":                                    "follows the ]",
		` [ "$GO test" ]`:                                 "cannot fail",
		"\n- [ make ]":                                    "cannot fail",
		" `go test` passes":                               "backtick",
		" `a` && `b`":                                     "backtick",
		" |\n  ```\n  a\n  ```":                           "backtick",
		" |\n  a\n  `b`":                                  "backtick",
		` "! grep '\bfoo\b' f"`:                           `\b in double quotes`,
		` "sed 's/a\/b//' f"`:                             `\/ in double quotes`,
		` "a\x01"`:                                        "control character",
		" ! grep\u00a0a f":                                "special space",
		` "# later"`:                                      "only a comment",
		"\n- run: go test":                                "starts with a label",
		"\n- go test \\\n- b":                             "ends with a backslash",
		" >\n  a # why\n  b":                              "line 3: > joins this line",
		"\n- |\n    a\n  b":                               "line 5: \"b\" is indented less",
	} {
		t.Run(value, func(t *testing.T) {
			_, err := Parse(headed("checks:" + value))
			wantRefusal(t, err, want)
		})
	}
}
