// Package secret finds passwords, keys and tokens in settings, and keeps them out of text.
package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// shortest is the least length of a secret: anything less would match ordinary words.
const shortest = 8

// Secret is a value, and the name that it was found under.
type Secret struct{ Name, Value string }

// Set finds and replaces the values of some secrets. The nil Set has none.
type Set struct {
	forms  []form // the longest first, since one may hold another
	public func(value string) bool
	known  sync.Map // public's answers
}

// form is one way in which a secret is written.
type form struct {
	Secret
	text []byte
}

// NewSet returns the set of those secrets that are long enough to be one.
// public, if not nil, tells a value that everybody knows. It may be slow, since
// it is asked only about a value that has been seen, and only once.
func NewSet(public func(value string) bool, secrets ...Secret) *Set {
	return (&Set{public: public}).With(secrets...)
}

// With returns a set that has more secrets.
func (s *Set) With(secrets ...Secret) *Set {
	next := new(Set)
	if s != nil {
		next.forms, next.public = slices.Clone(s.forms), s.public
	}
	for _, secret := range secrets {
		if len(secret.Value) < shortest {
			continue
		}
		quoted := strconv.Quote(secret.Value)
		inJSON, _ := json.Marshal(secret.Value) // a string always can be
		for _, text := range []string{secret.Value, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(secret.Value)} {
			if !slices.ContainsFunc(next.forms, func(f form) bool { return string(f.text) == text }) {
				next.forms = append(next.forms, form{secret, []byte(text)})
			}
		}
	}
	slices.SortStableFunc(next.forms, func(a, b form) int { return cmp.Compare(len(b.text), len(a.text)) })
	return next
}

func (s *Set) all() []form {
	if s == nil {
		return nil
	}
	return s.forms
}

// in reports whether text holds f, and f is a secret after all.
func (s *Set) in(text []byte, f form) bool {
	if !bytes.Contains(text, f.text) {
		return false
	} else if s.public == nil {
		return true
	}
	public, ok := s.known.Load(f.Value)
	if !ok {
		public = s.public(f.Value)
		s.known.Store(f.Value, public)
	}
	return public == false
}

// Unfinished returns the length of the longest end of text that is the start of
// a secret. Text that comes in pieces must wait there for the next one.
func (s *Set) Unfinished(text string) (longest int) {
	for _, f := range s.all() {
		for n := min(len(f.text)-1, len(text)); n > longest; n-- {
			if text[len(text)-n:] == string(f.text[:n]) {
				longest = n
			}
		}
	}
	return longest
}

// Empty reports whether there is nothing to look for.
func (s *Set) Empty() bool { return len(s.all()) == 0 }

// Redact puts [NAME] in place of each secret. It returns text itself if there is none.
func (s *Set) Redact(text []byte) []byte {
	for _, f := range s.all() {
		if s.in(text, f) {
			text = bytes.ReplaceAll(text, f.text, []byte("["+f.Name+"]"))
		}
	}
	for _, dots := range []string{"...", "…"} {
		if !s.Empty() && bytes.Contains(text, []byte(dots)) {
			text = s.redactCut(text, []byte(dots))
		}
	}
	return text
}

// redactCut takes out what is left of a secret on either side of the dots that
// mark a cut, which we and test runners make in long text.
func (s *Set) redactCut(text, dots []byte) []byte {
	parts := bytes.Split(text, dots)
	for _, f := range s.forms {
		name, head := []byte("["+f.Name+"]"), shortest
		if scheme := strings.Index(f.Value, "://"); scheme >= 0 { // which gives nothing away
			head = min(len(f.text), scheme+len("://")+shortest)
		}
		for i := 1; i < len(parts); i++ {
			before, after := parts[i-1], parts[i]
			if at := bytes.LastIndex(before, f.text[:head]); at >= 0 && bytes.HasPrefix(f.text, before[at:]) && s.in(f.text, f) {
				parts[i-1] = slices.Concat(before[:at], name)
			}
			if at := bytes.Index(after, f.text[len(f.text)-shortest:]); at >= 0 && bytes.HasSuffix(f.text, after[:at+shortest]) && s.in(f.text, f) {
				parts[i] = slices.Concat(name, after[at+shortest:])
			}
		}
	}
	return bytes.Join(parts, dots)
}

// RedactString is Redact for a string.
func (s *Set) RedactString(text string) string {
	if s.Empty() {
		return text
	}
	return string(s.Redact([]byte(text)))
}

// Find reads r in bounded memory, and returns the name of a secret in it, or "".
func (s *Set) Find(r io.Reader) (string, error) {
	if s.Empty() {
		return "", nil
	}
	overlap := len(s.forms[0].text) - 1
	buf := make([]byte, 0, overlap+32<<10)
	for {
		n, err := r.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		for _, f := range s.forms {
			if s.in(buf, f) {
				return f.Name, nil
			}
		}
		if err == io.EOF {
			return "", nil
		} else if err != nil {
			return "", err
		}
		buf = append(buf[:0], buf[max(0, len(buf)-overlap):]...)
	}
}
