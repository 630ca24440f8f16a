package main

import (
	"cmp"
	"runtime/debug"

	"subagy/plugins"
)

// commit is set by the linker in release builds. Otherwise Go's own stamp serves.
var commit string

func version() string {
	revision, modified := commit, ""
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = setting.Value
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				modified = ", modified"
			}
		}
	}
	return plugins.Version + " (" + cmp.Or(revision[:min(len(revision), 12)], "commit unknown") + modified + ")"
}
