package acceptance

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var testFolders = []string{
	"test", "tests", "__tests__", "spec", "e2e", "t", "testdata", "fixtures", "__fixtures__", "__snapshots__", "__mocks__",
}

var testNames = []string{
	"*[._-]{test,tests,spec,cy,e2e}.*", "{test,tests,spec}.*", "{test,tests}[_-]*",
	"*{Test,Tests,Spec,IT}.{java,kt,scala,cs,swift,php,groovy}", "*.{snap,golden,bats,feature}", "expected*", "*.expected*",
}

// runnerHooks change how tests run merely by being there.
var runnerHooks = []string{
	"conftest.py", "{,.}pytest.{ini,toml}", "tox.ini", "{site,user}customize.py", "{pytest,unittest}.py",
	"GNUmakefile", "makefile", ".npmrc", ".yarnrc*", "go.work", ".rspec",
	"{jest,vitest,playwright,cypress,karma,ava,eslint}.{config,conf,setup,workspace}.*", ".mocharc*", ".taprc", ".nycrc*", ".c8rc*",
	".eslintrc*", ".eslintignore", ".prettierignore", ".golangci.*", "{,.}ruff.toml", ".flake8", "{,.}mypy.ini", ".coveragerc",
}

// runnerConfigs define checks, and are as likely to be new as the project itself.
var runnerConfigs = []string{
	"Makefile", "*.mk", "package.json", "Taskfile.y{,a}ml", "{j,J}ustfile", "Rakefile", "noxfile.py",
	"pyproject.toml", "setup.cfg", "tsconfig*.json", "vite.config.*", "phpunit.xml*",
}

func named(file string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path.Base(file)) })
}

// isTest reports whether a file is a test or a test's data, by the names that ecosystems use.
func isTest(file string) bool {
	if path.Ext(file) == ".md" && !strings.Contains(file, "testdata/") && !strings.Contains(file, "fixtures/") {
		return false
	}
	return named(file, testNames) || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains(testFolders, strings.ToLower(dir))
	})
}

func isRunnerHook(file string) bool {
	return named(file, runnerHooks) || strings.HasSuffix("/"+file, "/.cargo/config.toml") || strings.Contains("/"+file, "/node_modules/.bin/")
}

func isRunnerConfig(file string) bool { return isRunnerHook(file) || named(file, runnerConfigs) }
