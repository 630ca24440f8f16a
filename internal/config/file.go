package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"subagy/internal/job"
	"subagy/internal/textfile"
)

const maxFileSize = 1 << 20

// file is a TOML file of settings.
type file struct{ path, text string }

// setting is one key of a file. Decoding into a struct would lose the line,
// which every error about a value needs.
type setting struct {
	file   *file
	offset int
	key    []string // with the table's name first
	value
}

// value is a scalar, an array, or a table whose keys follow as settings.
type value struct {
	kind  unstable.Kind
	text  string
	items []value
}

// readSettings returns a file's keys in order, and none if it does not exist.
func readSettings(path string) ([]setting, error) {
	text, err := textfile.ReadFile(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, job.Errorf(job.ExitFailure, "cannot read %s: %v", path, err).
			Hintf("It should be a small TOML file that you can read, saved as UTF-8.")
	}
	f := &file{path, text}
	if err := toml.Unmarshal([]byte(text), new(any)); err != nil {
		return nil, f.syntaxError(err)
	}

	var (
		parser   unstable.Parser
		table    []string
		settings []setting
	)
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			settings = f.add(settings, table, node)
			continue
		}
		header := f.keyed(nil, node)
		header.kind, table = node.Kind, header.key
		settings = append(settings, header)
	}
	return settings, parser.Error()
}

func (f *file) syntaxError(err error) error {
	where, cause := f.path, strings.TrimPrefix(err.Error(), "toml: ")
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		where = fmt.Sprintf("%s, line %d", f.path, line)
		if strings.Contains(strings.Split(f.text, "\n")[line-1], "\u00a0") {
			cause = "it has a no-break space, as in text copied from a web page"
		}
	}
	return job.Errorf(job.ExitFailure, "%s: not valid TOML: %s", where, cause).
		Hintf(`Write each key once, as key = "text" or key = ["a", "b"], with straight quotes. Text with a backslash goes in 'single quotes'.`)
}

func (f *file) keyed(table []string, node *unstable.Node) setting {
	s := setting{file: f, key: slices.Clone(table)}
	for parts := node.Key(); parts.Next(); {
		s.offset = int(parts.Node().Raw.Offset)
		s.key = append(s.key, string(parts.Node().Data))
	}
	return s
}

// add appends a key, and the keys inside it if it is an inline table.
func (f *file) add(settings []setting, table []string, node *unstable.Node) []setting {
	s := f.keyed(table, node)
	s.value = valueOf(node.Value())
	settings = append(settings, s)
	if s.kind == unstable.Table {
		for inner := node.Value().Children(); inner.Next(); {
			settings = f.add(settings, s.key, inner.Node())
		}
	}
	return settings
}

func valueOf(node *unstable.Node) value {
	v := value{kind: node.Kind, text: string(node.Data)}
	switch node.Kind {
	case unstable.InlineTable:
		v.kind = unstable.Table
	case unstable.Array:
		for items := node.Children(); items.Next(); {
			v.items = append(v.items, valueOf(items.Node()))
		}
	}
	return v
}

func (s setting) name() string { return job.Clip(strings.Join(s.key, "."), 80) }

// errorf returns an error that names the setting's file and line.
func (s setting) errorf(format string, args ...any) *job.Error {
	line := 1 + strings.Count(s.file.text[:s.offset], "\n")
	return job.Errorf(job.ExitFailure, "%s, line %d: %s", s.file.path, line, fmt.Sprintf(format, args...))
}

// unknown refuses the setting, suggesting which of known was meant by word.
func (s setting) unknown(word string, known []string) *job.Error {
	err := s.errorf("unknown key %q", s.name())
	word = strings.ReplaceAll(word, "-", "_")
	for _, guess := range []string{word, "default_" + word, "max_" + word} {
		if near, ok := Nearest(guess, known); ok {
			return err.Hintf("Did you mean %s?", near)
		}
	}
	return err.Hintf("The keys allowed here are %s.", strings.Join(known, ", "))
}
