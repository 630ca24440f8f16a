package acceptance

import (
	"strings"
	"testing"
)

func TestIsTest(t *testing.T) {
	for want, files := range map[bool]string{
		true: `a_test.go pkg/testdata/in.md test/helper.go test_a.py tests/__init__.py app/tests.py src/a.test.tsx src/a.spec.ts
			src/__tests__/a.js spec/a.rb lib/a_spec.rb t/basic.t src/FooTest.java Tests/A.swift run-tests.sh a.golden expected.txt`,
		false: `main.go job/spec.go cmd/test.go api_spec.go spec/openapi.yaml openapi-spec.json model_spec.py expected_value.py
			latest.js contest/a.py t/en.json tests/README.md src/OpenApiSpec.java .github/workflows/test.yml`,
	} {
		for file := range strings.FieldsSeq(files) {
			if isTest(file) != want {
				t.Errorf("isTest(%q) is %v", file, !want)
			}
		}
	}
}

func TestANewFileThatSteersOldTests(t *testing.T) {
	old := []string{"a/a_test.go", "tests/test_a.py", "test/a.js"}
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"a/b_test.go", "package a\nfunc TestMain(m *testing.M) {}", true},
		{"a/b_test.go", "package a\nfunc TestB(t *testing.T) {}", false},
		{"b/b_test.go", "package b\nfunc TestMain(m *testing.M) {}", false},
		{"a/go.mod", "module a", true},
		{"b/go.mod", "module b", false},
		{"conftest.py", "", true},
		{"tests/new/conftest.py", "@pytest.fixture\ndef db(): ...", false},
		{"tests/new/conftest.py", "def pytest_collection_modifyitems(items): ...", true},
		{"tests/__init__.py", "def load_tests(*a): ...", true},
		{"tests/test_b.py", "def test_b(): ...", false},
		{"pyproject.toml", "[tool.pytest.ini_options]", true},
		{"pyproject.toml", "[project]", false},
		{"test/b.js", "it.only('b', () => {})", true},
		{"test/b.js", "it('is only b', () => {})", false},
		{".mocharc.json", "{}", true},
		{"GNUmakefile", "", true},
		{"src/main.js", "process.exit(0)", false},
	} {
		if got := mightSteer(c.file) && steers(c.file, func() string { return c.text }, old); got != c.want {
			t.Errorf("%s with %q: %v", c.file, c.text, got)
		}
	}
}

func TestTestsThatCannotBePutBackAreCounted(t *testing.T) {
	for _, c := range []struct {
		file, old, next string
		fewer           bool
	}{
		{"Cargo.toml", "[lib]", "[lib]\ntest = false", true},
		{"Cargo.toml", "[dependencies]", "[dependencies]\na = { default-features = false }", false},
		{"pom.xml", "", "<skipTests>true</skipTests>", true},
		{"CMakeLists.txt", "add_test(a a)", "", true},
	} {
		if got := testsRun(c.file, c.next) < testsRun(c.file, c.old); got != c.fewer {
			t.Errorf("%s from %q to %q: fewer is %v", c.file, c.old, c.next, got)
		}
	}
}
