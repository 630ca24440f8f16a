package acceptance

import (
	"path"
	"slices"
	"strings"

	"subagy/internal/lazy"

	"github.com/bmatcuk/doublestar/v4"
)

var testFolders = []string{
	"test", "tests", "__tests__", "e2e", "testdata", "fixtures", "__fixtures__", "__snapshots__", "__mocks__",
}

// testNames are narrow where a word also names product code, as spec and expected do.
var testNames = []string{
	"*[._-]{test,tests}.*", "*.{spec,cy,e2e,e2e-spec}.{js,jsx,ts,tsx,mjs,cjs,mts,cts,coffee}", "*_spec.{rb,lua,cr,sh,js}",
	"{test,tests}.*", "{test,tests}[_-]*", "*{Test,Tests,IT}.{java,kt,scala,cs,swift,php,groovy}",
	"*.{snap,golden,bats,feature,t}", "expected{,[._-]*}.{txt,out,json,csv,html,xml,yaml}", "expected", "*.expected{,.*}",
}

// runnerHooks change how tests run merely by being there.
var runnerHooks = []string{
	"conftest.py", "{,.}pytest.{ini,toml}", "tox.ini", "{site,user}customize.py", "{pytest,unittest}.py",
	"GNUmakefile", "makefile", ".npmrc", ".yarnrc*", "go.work", ".rspec",
	"{jest,vitest,playwright,cypress,karma,ava}.{config,conf,setup,workspace}.*", ".mocharc*", ".taprc", ".nycrc*", ".c8rc*", ".coveragerc",
}

// linterConfigs do the same for linters.
var linterConfigs = []string{"eslint.config.*", ".eslintrc*", ".eslintignore", ".prettierignore", ".golangci.*", "{,.}ruff.toml", ".flake8", "{,.}mypy.ini"}

// runnerConfigs define checks, and are as likely to be new as the project itself.
var runnerConfigs = []string{
	"Makefile", "*.mk", "package.json", "Taskfile.y{,a}ml", "{j,J}ustfile", "Rakefile", "noxfile.py", "turbo.json", "nx.json",
	"pyproject.toml", "setup.cfg", "tsconfig*.json", "vite.config.*", "phpunit.xml*",
}

// buildFiles list a product's sources and dependencies, so the work seldom
// builds without its own version of them.
var buildFiles = []string{"Cargo.toml", "pom.xml", "build.gradle{,.kts}", "CMakeLists.txt"}

var sourceNames = []string{"*.{go,py,js,jsx,ts,tsx,mjs,cjs,mts,cts,rb,sh,bash,bats}"}

func named(file string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path.Base(file)) })
}

// isTest reports whether a file is a test or a test's data, by the names that ecosystems use.
func isTest(file string) bool {
	folders := strings.Split(strings.ToLower(path.Dir(file)), "/")
	within := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(dir string) bool { return slices.Contains(names, dir) })
	}
	switch ext := path.Ext(file); {
	case ext == ".md":
		return within("testdata", "fixtures")
	case within(testFolders...), within("spec") && slices.Contains([]string{".rb", ".js", ".lua"}, ext):
		return true
	case ext == ".go":
		return strings.HasSuffix(file, "_test.go")
	}
	return named(file, testNames) && !within(".github")
}

func isRunnerHook(file string) bool {
	return named(file, runnerHooks) || named(file, linterConfigs) || strings.HasSuffix("/"+file, "/.cargo/config.toml") || strings.Contains("/"+file, "/node_modules/.bin/")
}

func isRunnerConfig(file string) bool { return isRunnerHook(file) || named(file, runnerConfigs) }

var (
	// takesOverPattern finds how one test file ends the run or narrows it to itself.
	takesOverPattern = lazy.Regexp(`(?m)^func (TestMain|init)\(|\.only\b|\b(fit|fdescribe|fcontext)[( ]|\b(only|focus): true|` +
		`\b(os|sys|process|pytest|syscall)\._?(?i:exit)\(|\bSystemExit\b|\bload_tests\b|\bexit( +0)?\s*(;|$)`)
	// testSettingsPattern finds the part of a project file that says how tests run.
	testSettingsPattern = lazy.Regexp(`(?m)^\[tool[.:](pytest|ruff|mypy|coverage)|"(jest|mocha|ava)"\s*:\s*\{|\btest\s*:\s*\{`)
	// switchesOffPattern and switchesOnPattern find what a build file says of tests.
	switchesOffPattern = lazy.Regexp(`\b(test|doctest|autotests|harness|enabled)\s*=\s*false|skipTests|test\.skip|(?i:ignoreFailures|testFailureIgnore)|\bDISABLED\b`)
	switchesOnPattern  = lazy.Regexp(`\b(add_test|enable_testing|gtest_discover_tests)\s*\(`)
)

// testsRun scores a build file, for a project whose runner tells us nothing. A lower score means that fewer tests run.
func testsRun(file, text string) int {
	if !named(file, buildFiles) {
		return 0
	}
	return len(switchesOnPattern().FindAllStringIndex(text, -1)) - len(switchesOffPattern().FindAllStringIndex(text, -1))
}

// steers reports whether a new file has a say in how the tests in old run.
// read returns its text. A wrong yes costs one more run of the checks.
func steers(file string, read func() string, old []string) bool {
	dir := path.Dir(file)
	anyBelow := slices.ContainsFunc(old, func(test string) bool { return dir == "." || strings.HasPrefix(test, dir+"/") })
	switch base := path.Base(file); {
	case base == "conftest.py":
		return anyBelow || strings.Contains(read(), "def pytest_") || takesOverPattern().MatchString(read())
	case base == "go.mod": // takes a folder out of ./...
		return anyBelow && dir != "."
	case strings.HasSuffix(base, "_test.go"): // each package is a program of its own
		return slices.ContainsFunc(old, func(test string) bool { return path.Dir(test) == dir }) && takesOverPattern().MatchString(read())
	case isRunnerHook(file):
		return true
	case isRunnerConfig(file):
		return anyBelow && testSettingsPattern().MatchString(read())
	}
	return isTest(file) && named(file, sourceNames) && takesOverPattern().MatchString(read())
}

// mightSteer is a cheap first test: where it is false, so is steers.
func mightSteer(file string) bool {
	return isRunnerConfig(file) || path.Base(file) == "go.mod" || isTest(file) && named(file, sourceNames)
}
