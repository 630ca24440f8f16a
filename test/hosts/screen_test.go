//go:build hosts

package hosts

import (
	"strings"
	"time"
)

// screen is a host's interactive interface, in a tmux server of its own.
type screen struct{ *box }

func (b *box) openScreen(args ...string) screen {
	s := screen{b}
	s.tmux(append([]string{"new-session", "-d", "-x", "200", "-y", "60", "env"}, args...)...)
	s.tmux("set-option", "remain-on-exit", "on")
	b.t.Cleanup(func() {
		if b.t.Failed() {
			b.t.Log("the screen:\n" + s.text())
		}
		s.tmux("kill-server")
	})
	return s
}

func (s screen) tmux(args ...string) string {
	s.t.Helper()
	return s.run(append([]string{"tmux", "-S", s.dir + "/tmux"}, args...)...)
}

func (s screen) text() string { return strings.TrimSpace(s.tmux("capture-pane", "-p")) }

func (s screen) await(text string) {
	s.t.Helper()
	eventually(s.t, text+" on the screen", func() bool { return strings.Contains(s.text(), text) })
}

// choose picks from a menu. The line is given as it looks with the cursor on
// it. A menu may ignore keys just after it is drawn, so they are repeated.
func (s screen) choose(line string) {
	s.t.Helper()
	_, option, _ := strings.Cut(line, " ")
	s.await(option)
	eventually(s.t, "the choice of "+option, func() bool {
		switch text := s.text(); {
		case strings.Contains(text, line):
			s.tmux("send-keys", "Enter")
		case strings.Contains(text, option):
			s.tmux("send-keys", "Down")
		default:
			return true
		}
		time.Sleep(time.Second)
		return false
	})
}

// submit sends a line, and returns what the model is told. An Enter that
// follows typing too closely counts as pasted, so it too is repeated.
func (s screen) submit(line string) string {
	s.t.Helper()
	s.tmux("send-keys", "-l", "--", line)
	s.await(line)
	eventually(s.t, "the line to reach the model", func() bool {
		select {
		case s.open = <-s.requests:
			return true
		case <-time.After(500 * time.Millisecond):
			s.tmux("send-keys", "Enter")
			return false
		}
	})
	return s.open.news
}
