package python

import (
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// Requirements lists, in order, all that a pyproject.toml asks to have installed, in any extra or group.
func Requirements(pyproject string) (all []string) {
	var file struct {
		Project struct {
			Dependencies []any
			Extras       map[string][]any `toml:"optional-dependencies"`
		}
		Groups map[string][]any `toml:"dependency-groups"`
	}
	_ = toml.Unmarshal([]byte(pyproject), &file) // a broken one asks for nothing, and the checks will say why
	entries := file.Project.Dependencies
	for _, lists := range []map[string][]any{file.Project.Extras, file.Groups} {
		for _, list := range lists {
			entries = append(entries, list...)
		}
	}
	for _, entry := range entries {
		if requirement, ok := entry.(string); ok { // or else it includes another group
			all = append(all, requirement)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
