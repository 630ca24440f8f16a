package script

import (
	"path"
	"slices"
	"strings"

	"subagy/internal/detect"
)

// once reports whether an npm script or make target is yet to be followed.
func (f *finder) once(kind, dir, name string) bool {
	key := kind + "\x00" + dir + "\x00" + name
	if f.followed[key] || len(f.followed) >= mostFollowed {
		return false
	}
	f.followed[key] = true
	return true
}

// npm follows a script of package.json, with the ones that run around it.
func (f *finder) npm(name, dir string) {
	if !f.once("npm", dir, name) {
		return
	}
	manifest := detect.ParsePackage(f.read(path.Join(dir, "package.json")))
	if manifest.Scripts[name] != "" {
		f.recipes[path.Join(dir, "package.json")] = true
	}
	for _, stage := range []string{"pre", "", "post"} {
		f.shell(manifest.Scripts[stage+name], dir)
	}
}

// make follows the rules for targets, or the first rule if there are none.
func (f *finder) make(targets []string, dir string) {
	for ; len(targets) > 1; targets = targets[1:] {
		f.make(targets[:1], dir)
	}
	if !f.once("make", dir, strings.Join(targets, " ")) {
		return
	}
	wanted, first := false, len(targets) == 0
	for line := range strings.Lines(strings.ReplaceAll(f.makefile(dir), "\\\n", " ")) {
		if recipe, ok := strings.CutPrefix(line, "\t"); ok {
			if wanted {
				f.shell(strings.NewReplacer("$(MAKE)", "make", "$(PYTHON)", "python", "$$", "$").Replace(strings.TrimLeft(recipe, "@-+")), dir)
			}
			continue
		}
		names, needs, isRule := strings.Cut(line, ":")
		if !isRule || strings.ContainsAny(names, "=#") || strings.HasPrefix(needs, "=") || strings.HasPrefix(names, ".") {
			continue
		}
		wanted = first || slices.ContainsFunc(strings.Fields(names), func(name string) bool { return slices.Contains(targets, name) })
		first = false
		needs, inline, _ := strings.Cut(needs, ";")
		if prerequisites := strings.Fields(needs); wanted && len(prerequisites) > 0 {
			f.make(prerequisites, dir)
		}
		if wanted {
			f.shell(strings.TrimLeft(inline, " @-+"), dir)
		}
	}
}

func (f *finder) makefile(dir string) (text string) {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if text = f.read(path.Join(dir, name)); text != "" {
			f.recipes[path.Join(dir, name)] = true
			break
		}
	}
	return text
}
