package config

import (
	"strings"
	"unicode"

	"subagy/internal/job"
)

// VetCommand refuses a shell command that could exit 0 without doing what its
// author meant. The caller says where the command was found.
func VetCommand(command string) *job.Error {
	refuse := func(cause string) *job.Error {
		return job.Errorf(job.ExitUsage, "the command %q %s", job.Clip(command, 60), cause)
	}
	if strings.ContainsFunc(command, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return refuse("holds a control character").
			Hintf(`In double quotes, \b and its like are escapes. Use single quotes around the whole command.`)
	}
	if i := strings.IndexAny(command, "\u00a0\u3000\u200b\"'"); i >= 0 && command[i] > unicode.MaxASCII {
		return refuse("has a special space, which the shell takes for part of a word").Hintf("Type its spaces again.")
	}
	runs := false
	for line := range strings.Lines(command) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "`") {
			return refuse("starts a line with a backtick, so the shell would run its output as a command").
				Hintf("Write the command alone, with no backticks or words around it.")
		}
		runs = runs || line != "" && line[0] != '#'
	}
	if !runs {
		return refuse("is only a comment, so it could never fail").Hintf("Write a command, or remove the entry.")
	}
	return nil
}
