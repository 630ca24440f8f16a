package script

import (
	"path"
	"slices"
	"strings"

	"subagy/internal/environment"
)

// quietSteps test nothing, so it does not matter whether they ran.
var quietSteps = []string{"echo", "printf", "cd", "set", "true", "exit", "rm", "popd"}

// EndsWithRunners reports whether a failed check has left nothing unrun: it calls
// no more test runners than were recorded, and nothing after the last. `&&`, make
// and `pnpm -r` stop at the first failure, so an old one could hide a new one.
func EndsWithRunners(command environment.Command, recorded int, read func(file string) string) bool {
	f := follow([]environment.Command{command}, read)
	steps := slices.DeleteFunc(f.steps, isQuiet)
	if f.repeats || len(steps) == 0 || !callsRunner(steps[len(steps)-1]) {
		return false
	}
	return len(slices.DeleteFunc(steps, func(words []string) bool { return !callsRunner(words) })) <= recorded
}

// OnlyTests reports whether commands call test runners and nothing else, such as a linter.
func OnlyTests(commands []environment.Command, read func(file string) string) bool {
	return !slices.ContainsFunc(follow(commands, read).steps, func(words []string) bool { return !isQuiet(words) && !callsRunner(words) })
}

func isQuiet(words []string) bool { return slices.Contains(quietSteps, words[0]) }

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
