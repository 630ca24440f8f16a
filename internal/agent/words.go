package agent

import (
	"encoding/json"
	"errors"
	"strings"

	"subagy/internal/job"
)

// maxText bounds each thing that a stream accumulates.
const maxText = 1 << 20

// bounded is a text that keeps its first maxText bytes, and "…" for the rest.
type bounded struct{ strings.Builder }

func (b *bounded) add(s string) {
	switch room := maxText - b.Len(); {
	case len(s) <= room:
		b.WriteString(s)
	case room >= 0:
		b.WriteString(strings.ToValidUTF8(s[:room], "") + " […]")
	}
}

// words gathers what an agent says, message by message, and tells its
// narration from a JSON answer written out as text.
type words struct {
	wantsJSON bool

	all    bounded
	prose  bounded         // all, less the JSON
	held   strings.Builder // the rest of this message, from where JSON may start
	object json.RawMessage // the JSON in the latest message

	speaking bool // a message is under way
	midLine  bool // all ends inside a line
}

// add takes the next piece of a message.
func (w *words) add(piece string) []job.Event {
	if piece == "" {
		return nil
	}
	if !w.speaking {
		w.speaking, w.object = true, nil
		if w.midLine {
			piece = "\n" + piece
		}
	}
	free := len(piece)
	if w.held.Len() > 0 {
		free = 0
	} else if w.wantsJSON {
		free = lineStarting(piece, "{`", !w.midLine)
	}
	w.all.add(piece)
	w.midLine = !strings.HasSuffix(piece, "\n")
	w.held.WriteString(piece[free:])
	piece = piece[:free]
	if w.held.Len() > maxText {
		piece += w.held.String()
		w.held.Reset()
	}
	return w.narrate(piece)
}

// stop ends the message, if there is one.
func (w *words) stop() []job.Event {
	if !w.speaking {
		return nil
	}
	var prose string
	prose, w.object = cutObject(w.held.String())
	w.held.Reset()
	w.speaking = false
	return w.narrate(prose)
}

// message takes a whole message.
func (w *words) message(text string) []job.Event {
	return append(append(w.stop(), w.add(text)...), w.stop()...)
}

func (w *words) narrate(text string) []job.Event {
	if text == "" {
		return nil
	}
	w.prose.add(text)
	return []job.Event{{Kind: job.EventText, Text: text}}
}

// lineStarting returns the offset of the first line of text that starts with one
// of chars, or else len(text). fresh says whether text itself starts a line.
func lineStarting(text, chars string, fresh bool) int {
	at := 0
	for line := range strings.Lines(text) {
		if fresh && strings.IndexByte(chars, line[0]) >= 0 {
			break
		}
		at, fresh = at+len(line), true
	}
	return at
}

// cutObject takes out of text the last JSON object that starts a line, with
// its code fence. It reads each byte once, and never takes a part of a broken
// object for a whole one.
func cutObject(text string) (rest string, object json.RawMessage) {
	rest = text
	var from, to int
	for at := 0; ; {
		at += lineStarting(text[at:], "{", at == 0 || text[at-1] == '\n')
		var found json.RawMessage
		err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&found)
		if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
			at += max(1, int(broken.Offset)-1)
			continue
		}
		if err != nil {
			break
		}
		object, from, to = found, at, at+len(found)
		at = to
	}
	if object == nil {
		return rest, nil
	}
	before, after := text[:from], strings.TrimSpace(text[to:])
	for _, fence := range []string{"```json\n", "```\n"} {
		if strings.HasSuffix(before, fence) && strings.HasPrefix(after, "```") {
			return strings.TrimSuffix(before, fence) + strings.TrimSpace(after[3:]), object
		}
	}
	return before + after, object
}
