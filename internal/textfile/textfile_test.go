package textfile

import (
	"crypto/rand"
	"errors"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for name, raw := range map[string]string{
		"plain":      "é\nb",
		"BOM, CRLF":  "\ufeffé\r\nb",
		"CR":         "é\rb",
		"UTF-16, LE": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16, BE": "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		if got, err := Read(strings.NewReader(raw), len(raw)); got != "é\nb" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestReadRefusesWhatIsNotText(t *testing.T) {
	for _, raw := range []string{"a\x00b\x00", "caf\xe9", "\ufeffcaf\xe9"} {
		if _, err := Read(strings.NewReader(raw), 100); !errors.Is(err, ErrNotText) {
			t.Errorf("%q: got %v", raw, err)
		}
	}
}

func TestReadStopsOnEndlessInput(t *testing.T) {
	if _, err := Read(rand.Reader, 1<<20); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
