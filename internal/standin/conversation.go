package standin

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// conversation is what lasts from one turn to the next.
type conversation struct {
	ID     string
	Script string
	Turns  int
	Steps  int
	Usage  usage
	Answer json.RawMessage `json:",omitempty"` // the last structured one

	forgotten bool
}

// openConversation starts a new conversation if id is empty or unknown.
func openConversation(id string) (*conversation, error) {
	c := &conversation{ID: id}
	if id != "" {
		text, err := os.ReadFile(c.file())
		if err == nil {
			return c, json.Unmarshal(text, c)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		fmt.Fprintf(os.Stderr, "warning: conversation %q not found\n", id)
	}
	var b [16]byte
	rand.Read(b[:])
	c.ID = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	return c, errors.Join(os.MkdirAll(filepath.Dir(c.file()), 0o700), os.MkdirAll(filepath.Dir(c.transcript()), 0o700))
}

func (c *conversation) file() string { return statePath("conversations", c.ID+".db") }

func (c *conversation) transcript() string {
	return statePath("brain", c.ID, ".system_generated/logs/transcript.jsonl")
}

// save replaces the file in one step, since the process may be killed at any time.
func (c *conversation) save() error {
	if c.forgotten {
		return os.RemoveAll(c.file())
	}
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.file()+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(c.file()+".new", c.file())
}

func (c *conversation) transcribe(source, kind, content string) {
	f, err := os.OpenFile(c.transcript(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		fmt.Fprintln(os.Stderr, "warning:", err)
		return
	}
	defer f.Close()
	printJSON(f, object{"step_index": c.Steps, "source": source, "type": kind, "status": "DONE", "content": content})
}

// hear starts a turn, and takes the prompt's last script if it has any.
func (c *conversation) hear(prompt string) {
	c.Turns++
	c.transcribe("USER_EXPLICIT", "USER_INPUT", prompt)
	var script *strings.Builder
	for line := range strings.Lines(prompt) {
		switch bare := strings.TrimRight(line, " \t\r\n"); {
		case script == nil && bare == "```standin":
			script = &strings.Builder{}
		case script != nil && bare == "```":
			c.Script, script = script.String(), nil
		case script != nil:
			script.WriteString(strings.TrimRight(line, "\r\n") + "\n")
		}
	}
}
