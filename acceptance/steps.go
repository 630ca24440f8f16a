package acceptance

import (
	"path"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
)

// quietSteps test nothing, so it does not matter whether they ran.
var quietSteps = []string{"echo", "printf", "cd", "set", "true", "exit", "rm", "popd"}

// endsWithRunners reports whether a failed check has left nothing unrun: it
// calls no more runners than left records, and nothing after the last. `&&`, make
// and `pnpm -r` stop at the first failure, so an old one could hide a new one.
func endsWithRunners(command environment.Command, records []runner.Record, read func(file string) string) bool {
	finder := followScripts([]environment.Command{command}, read)
	steps := filter(finder.steps, func(words []string) bool { return !slices.Contains(quietSteps, words[0]) })
	return !finder.repeats && len(steps) > 0 && callsRunner(steps[len(steps)-1]) && len(filter(steps, callsRunner)) <= len(records)
}

// onlyTests reports whether commands call test runners and nothing else, such as a linter.
func onlyTests(commands []environment.Command, read func(file string) string) bool {
	return !slices.ContainsFunc(followScripts(commands, read).steps, func(words []string) bool {
		return !slices.Contains(quietSteps, words[0]) && !callsRunner(words)
	})
}

// callsRunner reports whether a command's words start a test runner that goes through all its tests.
func callsRunner(words []string) bool {
	for i, word := range words {
		switch name := strings.TrimSuffix(path.Base(word), ".js"); name {
		case "pytest", "py.test", "unittest", "vitest", "jest", "mocha", "_mocha", "tape", "--test":
			return true
		case "go", "cargo", "bun", "mvn", "mvnw", "gradle", "gradlew":
			return slices.Contains(words[i:], "test")
		}
	}
	return false
}
