package acceptance

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"subagy/internal/environment"
)

// without takes the paths that are gone out of a command. It is not ok if the
// command was about those alone, and names none of old.
func without(command environment.Command, gone, old []string) (_ environment.Command, ok bool) {
	namesGone, namesOld := false, false
	command.Line = wordPattern().ReplaceAllStringFunc(command.Line, func(word string) string {
		name, _, _ := strings.Cut(strings.Trim(word, `"'`), "::")
		name = path.Join(command.Dir, strings.TrimSuffix(name, "/..."))
		covers := func(file string) bool { return name == "." || file == name || strings.HasPrefix(file, name+"/") }
		switch {
		case slices.ContainsFunc(old, covers):
			namesOld = true
		case slices.ContainsFunc(gone, covers):
			namesGone = true
			return ""
		}
		return word
	})
	return command, namesOld || !namesGone
}

var wordPattern = lazy(`[^\s;&|()]+`)

// onlyAddsPackages reports whether a package.json changed in nothing that
// could alter a check but its dependencies.
func onlyAddsPackages(f *file) bool {
	rest := func(text string) (fields map[string]any) {
		_ = json.Unmarshal([]byte(text), &fields) // a broken one has no fields
		maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(packageProper, key) })
		return fields
	}
	return path.Base(f.Path) == "package.json" && reflect.DeepEqual(rest(f.old.Text), rest(f.now.Text))
}

// packageProper are the keys of package.json that describe the product and what it depends on.
var packageProper = []string{
	"version", "description", "keywords", "main", "module", "exports", "imports", "types", "bin", "files",
	"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions",
}
