package plugins

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Skill is the folder of the portable skill, for hosts that have no plugin.
type Skill string

func (d Skill) file() string { return filepath.Join(string(d), "SKILL.md") }

// Status looks, and changes nothing.
func (d Skill) Status() Status {
	s := Status{Host: "skill", Found: true, Notes: []string{}}
	if text, _ := os.ReadFile(d.file()); bytes.HasPrefix(text, []byte("---\nname: sub-agy\n")) {
		s.Installed, s.Current, s.Path = true, matches("skill", string(d)), d.file()
	}
	return s
}

// Install writes SKILL.md, unless another skill has that place.
func (d Skill) Install() Status {
	if _, err := os.Stat(d.file()); err == nil && !d.Status().Installed {
		return d.Status().failed(fmt.Errorf("%s is another skill; give sub-agy a folder of its own", d.file()))
	}
	text, err := fs.ReadFile(Files(), "skill/SKILL.md")
	if err == nil {
		err = WriteFile(d.file(), text)
	}
	return d.Status().failed(err)
}

// Uninstall removes SKILL.md if it is ours.
func (d Skill) Uninstall() Status {
	var err error
	if d.Status().Installed {
		err = os.Remove(d.file())
	}
	return d.Status().failed(err)
}
