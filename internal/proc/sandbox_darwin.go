package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// SandboxAvailable says why commands cannot be confined here, or nil. It has
// to try, since sandboxes do not nest on macOS.
func SandboxAvailable() error {
	code, err := Run(context.Background(), Command{Path: "/usr/bin/true", Sandbox: &Rules{}, NoSweep: true})
	if err == nil && code != 0 {
		err = fmt.Errorf("sandbox-exec exited %d; it cannot run inside another sandbox", code)
	}
	return err
}

func startConfined(cmd *exec.Cmd, rules *Rules) error {
	if rules != nil && cmd.Err == nil {
		cmd.Args = slices.Concat([]string{sandboxExec}, seatbeltArgs(rules.resolved()), []string{cmd.Path}, cmd.Args[1:])
		cmd.Path = sandboxExec
	}
	return cmd.Start()
}

// SeccompUnavailable is always nil here, where a change of mode or owner is a write.
func SeccompUnavailable() error { return nil }

// systemTemp returns the user's temporary and cache folders under /var/folders.
// Apple's tools ask the system for them, whatever TMPDIR says.
var systemTemp = sync.OnceValue(func() []string {
	temp := filepath.Clean(os.Getenv("TMPDIR"))
	if filepath.Base(temp) != "T" {
		out, _, _, _ := Output(context.Background(), Command{Path: "/usr/bin/getconf", Args: []string{"DARWIN_USER_TEMP_DIR"}, NoSweep: true})
		temp = filepath.Clean(strings.TrimSpace(string(out)))
	}
	if !Within(RealPath(temp), "/private/var/folders") {
		return nil
	}
	return []string{temp, filepath.Join(filepath.Dir(temp), "C")}
})
