// Package schemas holds the JSON schemas of what agents answer and of what
// `result` prints.
package schemas

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"subagy/internal/job"
)

//go:embed *.json
var files embed.FS

// The schemas. Each is compiled when it first validates.
var (
	Report = named("report.json") // an agent's account of its work: job.Report
	Review = named("review.json") // a reviewer's findings
	Result = named("result.json") // reply.Result
)

// Schema is one embedded schema.
type Schema struct {
	file     string
	compiled func() *jsonschema.Schema
}

func named(file string) Schema {
	s := Schema{file: file}
	s.compiled = sync.OnceValue(func() *jsonschema.Schema {
		return jsonschema.MustCompileString("schema:///"+file, string(s.JSON()))
	})
	return s
}

// Compile does now what the first Validate would.
func (s Schema) Compile() { s.compiled() }

// JSON returns the schema's text.
func (s Schema) JSON() []byte {
	text, err := files.ReadFile(s.file)
	if err != nil {
		panic(err) // it is embedded
	}
	return text
}

// Validate returns nil if doc fits the schema, or else one short line that
// names the fields at fault.
func (s Schema) Validate(doc []byte) error {
	if len(bytes.TrimSpace(doc)) == 0 {
		return errors.New("there is no JSON")
	}
	var value any
	if err := json.Unmarshal(doc, &value); err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	err := s.compiled().Validate(value)
	misfit, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	const shown = 3
	all := faults(misfit)
	slices.Sort(all)
	if len(all) > shown {
		all = append(all[:shown], fmt.Sprintf("and %d more", len(all)-shown))
	}
	return errors.New(strings.Join(all, "; "))
}

// faults lists the leaves of an error tree; the rest only says where they are.
func faults(e *jsonschema.ValidationError) []string {
	if len(e.Causes) == 0 {
		field := strings.ReplaceAll(strings.TrimPrefix(e.InstanceLocation, "/"), "/", ".")
		return []string{job.Clip(cmp.Or(field, "top level")+": "+e.Message, 200)}
	}
	var all []string
	for _, cause := range e.Causes {
		all = append(all, faults(cause)...)
	}
	return all
}
