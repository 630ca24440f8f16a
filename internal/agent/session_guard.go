package agent

import (
	"io/fs"
	"os"
	"strings"

	"subagy/internal/job"
	"subagy/internal/secret"
)

// Guard knows what a job is kept from.
type Guard interface {
	// Secrets are taken out of prompts, and of all that the agent says.
	Secrets() *secret.Set
	// DeniedRead returns a hint if text tells of a file that the sandbox hides, or "".
	DeniedRead(text string) string
}

// redactor takes secrets out of one attempt. An agent's words come in pieces,
// so it holds back an end that may be the start of one.
type redactor struct {
	*secret.Set
	held string
}

func (s *Session) newRedactor() *redactor {
	if s.Guard == nil {
		return &redactor{}
	}
	return &redactor{Set: s.Guard.Secrets()}
}

func (r *redactor) events(events []job.Event) (clean []job.Event) {
	if r.Empty() {
		return events
	}
	for _, event := range events {
		if event.Kind != job.EventText {
			event.Text = r.RedactString(event.Text)
			clean = append(append(clean, r.flush()...), event)
			continue
		}
		text := r.RedactString(r.held + event.Text)
		cut := len(text) - r.Unfinished(text)
		if event.Text, r.held = text[:cut], text[cut:]; event.Text != "" {
			clean = append(clean, event)
		}
	}
	return clean
}

func (r *redactor) flush() (events []job.Event) {
	if r.held != "" {
		events, r.held = []job.Event{{Kind: job.EventText, Text: r.held}}, ""
	}
	return events
}

func (r *redactor) outcome(o *Outcome) {
	o.Answer.Text, o.Answer.Structured = r.RedactString(o.Answer.Text), r.Redact(o.Answer.Structured)
	if o.Failure != nil {
		o.Failure.Message = r.RedactString(o.Failure.Message)
	}
	for i, note := range o.Notes {
		o.Notes[i] = r.RedactString(note)
	}
}

// files redacts the logs that the program wrote for itself in dir. It removes one that is too long to hold.
func (r *redactor) files(dir string) {
	if r.Empty() {
		return
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			r.file(root, name)
		}
		return nil
	})
}

func (r *redactor) file(root *os.Root, name string) {
	file, err := root.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	if found, _ := r.Find(file); found == "" {
		return
	}
	var text []byte
	if info, err := file.Stat(); err == nil && info.Size() < 4*maxText {
		text, _ = root.ReadFile(name)
	}
	if root.Remove(name) == nil && text != nil {
		_ = root.WriteFile(name, r.Redact(text), 0o600) // it is only a log
	}
}

// explainDenial adds a hint if the agent failed at a hidden file, or says that it met one.
func (s *Session) explainDenial(o *Outcome, stderr string) {
	if s.Guard == nil {
		return
	}
	if f := o.Failure; f != nil {
		f.Hint = strings.TrimSpace(s.Guard.DeniedRead(f.Message+"\n"+stderr) + " " + f.Hint)
	} else if hint := s.Guard.DeniedRead(o.Answer.Text + "\n" + string(o.Answer.Structured)); hint != "" {
		o.Notes = append(o.Notes, hint)
	}
}
