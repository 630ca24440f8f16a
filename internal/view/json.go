package view

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

const bufferSize = 32 << 10

// JSON prints value and a newline. HTML is not escaped; whatever could steer
// a terminal is.
func (v *View) JSON(value any) error {
	v.board.Close()
	enc := newEncoder(v.out)
	if v.opts.Indent {
		enc.SetIndent("", "  ")
	}
	return enc.Encode(value)
}

// jsonArray prints the shape of each item, holding one at a time.
func jsonArray[T, S any](v *View, items []T, shape func(T) S) error {
	if len(items) == 0 {
		return v.JSON([]S{})
	}
	var one bytes.Buffer
	w, enc := bufio.NewWriterSize(v.out, bufferSize), newEncoder(&one)
	before, between, after := "[", ",", "]\n"
	if v.opts.Indent {
		enc.SetIndent("  ", "  ")
		before, between, after = "[\n  ", ",\n  ", "\n]\n"
	}
	var value S
	for _, item := range items {
		one.Reset()
		one.WriteString(before)
		value, before = shape(item), between
		if err := enc.Encode(&value); err != nil {
			return err
		}
		if _, err := w.Write(one.Bytes()[:one.Len()-1]); err != nil {
			return err
		}
	}
	_, _ = w.WriteString(after) // Flush repeats the error
	return w.Flush()
}

func newEncoder(w io.Writer) *json.Encoder {
	enc := json.NewEncoder(escaper{w})
	enc.SetEscapeHTML(false)
	return enc
}

// escaper escapes the controls that encoding/json lets through, and mends
// invalid UTF-8 in raw messages. An Encoder hands it one whole value at a time.
type escaper struct{ w io.Writer }

func (e escaper) Write(p []byte) (int, error) {
	var escaped []byte
	done := 0
	for i := 0; i < len(p); {
		if p[i] < del {
			i++
			continue
		}
		r, size := utf8.DecodeRune(p[i:])
		if isControl(r) || size == 1 {
			escaped = fmt.Appendf(append(escaped, p[done:i]...), `\u%04x`, r)
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return e.w.Write(p)
	}
	if _, err := e.w.Write(append(escaped, p[done:]...)); err != nil {
		return 0, err
	}
	return len(p), nil
}
