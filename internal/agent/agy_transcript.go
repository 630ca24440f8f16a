package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// transcript reads agy's own log of a conversation, from where an attempt began.
type transcript struct{ from int64 }

// markTranscript notes how much earlier turns wrote, so that their words are
// never taken for this attempt's.
func markTranscript(conversation string) transcript {
	f, size := openTranscript(conversation)
	if f != nil {
		f.Close()
	}
	return transcript{from: size}
}

// openTranscript returns nil unless there is a plain file inside the
// conversation's folder: the agent can write there, and we are not confined.
func openTranscript(conversation string) (*os.File, int64) {
	state := inHome(agyState)
	if state == nil || !validID(conversation) {
		return nil, 0
	}
	root, err := os.OpenRoot(state[0])
	if err != nil {
		return nil, 0
	}
	defer root.Close()
	path := filepath.Join("brain", conversation, ".system_generated/logs/transcript.jsonl")
	f, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, 0
	}
	return f, info.Size()
}

// lastWords returns the last thing that the agent said, or "".
func (t transcript) lastWords(conversation string) string {
	f, size := openTranscript(conversation)
	if f == nil {
		return ""
	}
	defer f.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(f, max(t.from, size-maxText), maxText)) // what was read will do
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		var entry struct {
			Type    string          `json:"type"`
			Role    string          `json:"role"`
			Text    string          `json:"text"`
			Content json.RawMessage `json:"content"`
		}
		if decode(line, &entry) && (entry.Type == "PLANNER_RESPONSE" || entry.Role == "assistant") {
			if text := cmp.Or(contentText(entry.Content), entry.Text); strings.TrimSpace(text) != "" {
				return text
			}
		}
	}
	return ""
}

// contentText reads a message's content, which is a string or a list of blocks.
func contentText(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	var blocks []struct {
		Text string `json:"text"`
	}
	_ = json.Unmarshal(content, &blocks) // blocks of other shapes have no text
	var texts []string
	for _, block := range blocks {
		if block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}
