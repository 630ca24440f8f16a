package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/view"
	"subagy/supervisor"
)

const jobsOffered = 50

// completeJobs offers the project's latest jobs with their titles, or flags if one is being typed.
func completeJobs(ctx context.Context, cmd *cli.Command) {
	// The last argument is the library's own, and the word being typed comes before it.
	if typed := os.Args[len(os.Args)-2]; strings.HasPrefix(typed, "-") && !isSwitch(cmd, typed) {
		cli.DefaultCompleteWithFlags(ctx, cmd)
		return
	}
	service, err := supervisor.Open()
	if err != nil {
		return
	}
	defer service.Close()
	p, err := service.Project(ctx, cmp.Or(cmd.String("cwd"), "."))
	if err != nil {
		return
	}
	jobs, _ := service.Store.Latest(p.Key, jobsOffered) // a shell has no use for an error
	for _, j := range jobs {
		fmt.Printf("%s:%s\n", j.ID, view.Clean(j.Title))
	}
}

// isSwitch reports whether word is a whole flag that takes no value, which an id may follow.
func isSwitch(cmd *cli.Command, word string) bool {
	for _, flag := range append(cmd.Flags, cmd.Root().Flags...) {
		if flag, ok := flag.(*cli.BoolFlag); ok && word == "--"+flag.Name {
			return true
		}
	}
	return false
}
