package view

import (
	"fmt"
	"io"
	"strings"

	"subagy/plugins"
)

// Plugins shows where the hosts' plugins stand.
func (v *View) Plugins(all []plugins.Status) error {
	if v.IsJSON() {
		return v.JSON(all)
	}
	var text strings.Builder
	for _, s := range all {
		state := "not installed"
		switch {
		case s.Error != "":
			state = "failed: " + s.Error
		case !s.Found:
			state = "not on PATH"
		case s.Current:
			state = "installed"
		case s.Installed:
			state = "installed, but not this version; update it with: sub-agy plugin install " + s.Host
		}
		if s.AllowRule != nil && *s.AllowRule {
			state += " (with the allow rule)"
		}
		fmt.Fprintf(&text, "%-7s %s\n", s.Host, Clean(state))
		for _, note := range s.Notes {
			fmt.Fprintf(&text, "        %s\n", Clean(note))
		}
	}
	_, err := io.WriteString(v.out, text.String())
	return err
}
