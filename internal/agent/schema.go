package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// plainSchema is the part of JSON Schema that every model's API takes. The
// caller validates the answer against the whole schema afterwards.
type plainSchema struct {
	Type        string                  `json:"type,omitempty"`
	Description string                  `json:"description,omitempty"`
	Enum        []any                   `json:"enum,omitempty"`
	Items       *plainSchema            `json:"items,omitempty"`
	Properties  map[string]*plainSchema `json:"properties,omitempty"`
	Required    []string                `json:"required,omitempty"`
	Additional  *bool                   `json:"additionalProperties,omitempty"`
}

// The ways to treat a schema's optional properties.
const (
	keepOptional = false
	requireAll   = true
)

// simplify reduces a schema to plainSchema, with closed objects. No schema gives "".
func simplify(schema []byte, required bool) (string, error) {
	if schema == nil {
		return "", nil
	}
	var root plainSchema
	if err := json.Unmarshal(schema, &root); err != nil {
		return "", fmt.Errorf("simplify the answer's schema: %w", err)
	}
	root.tighten(required)
	text, err := json.Marshal(root)
	return string(text), err
}

func (s *plainSchema) tighten(required bool) {
	if s == nil {
		return
	}
	if s.Type != "string" {
		s.Enum = nil
	}
	if s.Type == "object" {
		s.Additional = new(false)
		if required {
			s.Required = slices.Sorted(maps.Keys(s.Properties))
		}
	}
	s.Items.tighten(required)
	for _, property := range s.Properties {
		property.tighten(required)
	}
}

// promptWithSchema asks for the answer in words, for programs with no flag for it.
func (r *Request) promptWithSchema() (string, error) {
	if r.Schema == nil {
		return r.Prompt, nil
	}
	var schema bytes.Buffer
	if err := json.Compact(&schema, r.Schema); err != nil {
		return "", fmt.Errorf("read the answer's schema: %w", err)
	}
	return r.Prompt + render("schema.md", schema.String()), nil
}
