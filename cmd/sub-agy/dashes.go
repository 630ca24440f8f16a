package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v3"
)

// shieldText moves an argument that starts with a dash but cannot be a flag,
// such as "- an item" or a plan that opens with "---", behind a "--". Left where
// it is, the library would refuse it, or take every later flag for text.
func shieldText(app *cli.Command, args []string) []string {
	if args[len(args)-1] == completionFlag { // moved from the end, it would let a half-typed command run
		return args
	}
	var front, text []string
	cmd := app
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, isFlag := flagName(arg)
		switch {
		case arg == "--":
			return slices.Concat(front, args[i:i+1], text, args[i+1:])
		case isFlag && takesValue(name, app, cmd) && i+1 < len(args):
			front = append(front, arg, args[i+1])
			i++
		case isFlag:
			front = append(front, arg)
		case len(text) > 0 || arg != "-" && strings.HasPrefix(strings.TrimSpace(arg), "-"):
			text = append(text, arg)
		default:
			if sub := cmd.Command(arg); sub != nil && i > 0 {
				cmd = sub
			}
			front = append(front, arg)
		}
	}
	if len(text) == 0 {
		return args
	}
	return slices.Concat(front, []string{"--"}, text)
}

// flagName reports whether arg is shaped like a flag, and names it unless its value is attached.
func flagName(arg string) (string, bool) {
	name, _, attached := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "=")
	isFlag := strings.HasPrefix(arg, "-") && strings.IndexFunc(name, unicode.IsLetter) == 0 && !strings.ContainsFunc(name, unicode.IsSpace)
	if attached {
		name = ""
	}
	return name, isFlag
}

func takesValue(name string, commands ...*cli.Command) bool {
	for _, cmd := range commands {
		for _, flag := range cmd.Flags {
			if slices.Contains(flag.Names(), name) {
				return flag.(cli.DocGenerationFlag).TakesValue()
			}
		}
	}
	return false
}
