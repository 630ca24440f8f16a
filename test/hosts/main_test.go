//go:build hosts

// Package hosts runs sub-agy with the real Claude Code, Codex, Kimi Code,
// Gemini CLI, OpenCode and Qwen Code, as planners and as workers. Each test plays
// the model itself, over loopback. Start it with run.sh.
package hosts

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 2 * time.Minute

// runDir holds the sub-agy under test, and every test's folders.
var runDir = os.Getenv("SUB_AGY_HOSTS_DIR")

func TestMain(m *testing.M) {
	if addresses, _ := net.InterfaceAddrs(); runDir == "" || !onlyLoopback(addresses) {
		fmt.Fprintln(os.Stderr, "Run this suite with test/hosts/run.sh, which keeps the hosts off the network.")
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func onlyLoopback(addresses []net.Addr) bool {
	for _, address := range addresses {
		if ip, ok := address.(*net.IPNet); !ok || !ip.IP.IsLoopback() {
			return false
		}
	}
	return len(addresses) > 0
}

// eventually waits for something that another process does.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("unwanted %q in:\n%s", part, text)
		}
	}
}

// find returns what the pattern's group matches, each time that it does.
func find(t *testing.T, text, pattern string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("no %s in:\n%s", pattern, text)
	}
	return found
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
