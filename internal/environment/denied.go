package environment

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

var (
	deniedWords  = []string{"permission denied", "operation not permitted", "eacces", "eperm", "accessdenied"}
	missingWords = []string{"no such file", "enoent", "not found", "does not exist", "cannot find", "cannot open", "can't open"}
)

// DeniedRead returns a hint with the setting to add, if a command's output
// tells of a file of the user's that the sandbox hides. Otherwise it is "".
func (p *Project) DeniedRead(output string) string {
	if p.base.homes == nil {
		return ""
	}
	tries := 0
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		says := func(words []string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
		}
		denied := says(deniedWords)
		if !denied && !says(missingWords) {
			continue
		}
		for _, path := range pathsInLine(line) {
			if tries++; tries > 100 {
				return ""
			}
			// Where HOME is private, a hidden file seems not to be there.
			if own := p.base.homes.UserPath(path); own != "" && !fsutil.Exists(path) && fsutil.Exists(own) {
				return p.readHint(own)
			}
			if info, err := os.Stat(path); denied && err == nil && info.Mode().IsRegular() && p.hides(proc.RealPath(path)) {
				return p.readHint(proc.RealPath(path))
			}
		}
	}
	return ""
}

// hides reports whether a file is the user's, and closed to all commands.
func (p *Project) hides(file string) bool {
	trees, _ := p.Config.TreesRoot()
	if proc.Within(file, proc.RealPath(string(p.State))) || trees != "" && proc.Within(file, proc.RealPath(trees)) {
		return false
	}
	return !p.base.rules.Reading(p.base.homes.Checks.ForFilter().Readable...).CanRead(file)
}

func (p *Project) readHint(path string) string {
	if name, ok := strings.CutPrefix(path, p.Repo.Root+"/"); ok {
		return fmt.Sprintf("The sandbox hides your checkout, and so %s. Use a relative path, and if git ignores the file, list it in %s. "+
			"To read it where it is, add to %s: sandbox_readable = [%q]", name, IncludeFile, config.Path(), p.abbreviate(path))
	}
	return fmt.Sprintf("The sandbox hides %s. To let jobs read it, add to %s: sandbox_readable = [%[1]q]", p.abbreviate(path), config.Path())
}

func (p *Project) abbreviate(path string) string {
	for _, home := range []string{p.base.user.Home, proc.RealPath(p.base.user.Home)} {
		if rest, ok := strings.CutPrefix(path, home+"/"); ok && p.base.user.Home != "" {
			return "~/" + rest
		}
	}
	return path
}

// pathsInLine returns what may be absolute paths in an error message, each with and without its spaces.
func pathsInLine(line string) (paths []string) {
	for _, part := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(":'\"`‘’()\\\r\n", r) }) {
		if at := strings.Index(" "+part, " /"); at >= 0 {
			whole := strings.TrimRight(part[at:], " .,")
			word, _, _ := strings.Cut(whole, " ")
			paths = append(paths, slices.Compact([]string{filepath.Clean(whole), filepath.Clean(word)})...)
		}
	}
	return paths
}
