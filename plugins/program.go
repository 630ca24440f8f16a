package plugins

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// program is a host that manages its plugins with a `plugin` command, and so
// edits its own settings.
type program struct {
	name string
	dir  string // outside any project, whose settings would otherwise count
}

// plugin runs `NAME plugin args...`. Unless reply is nil, it decodes the output into it.
func (p program) plugin(ctx context.Context, reply any, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.name, append([]string{"plugin"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.dir, &stdout, &stderr, time.Second
	err := cmd.Run()
	if err == nil && reply != nil {
		err = json.Unmarshal(stdout.Bytes(), reply)
	}
	if err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, strings.TrimSpace(stderr.String()+stdout.String()))
	}
	return nil
}
