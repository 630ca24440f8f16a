package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// selector is a session's option with its choices. The zero value offers none.
type selector struct {
	id       acp.SessionConfigId
	selected acp.SessionConfigValueId
	choices  []acp.SessionConfigSelectOption
}

func selectorFor(options []acp.SessionConfigOption, category acp.SessionConfigOptionCategory) selector {
	for _, option := range options {
		o := option.Select
		if o == nil || o.Category == nil || *o.Category != category {
			continue
		}
		s := selector{id: o.Id, selected: o.CurrentValue}
		if o.Options.Ungrouped != nil {
			s.choices = *o.Options.Ungrouped
		} else if o.Options.Grouped != nil {
			for _, group := range *o.Options.Grouped {
				s.choices = append(s.choices, group.Options...)
			}
		}
		return s
	}
	return selector{}
}

// find takes a choice's value, or else the name that it is shown by.
func (s selector) find(wanted string) (acp.SessionConfigValueId, bool) {
	i := slices.IndexFunc(s.choices, func(c acp.SessionConfigSelectOption) bool { return string(c.Value) == wanted })
	if i < 0 {
		i = slices.IndexFunc(s.choices, func(c acp.SessionConfigSelectOption) bool { return strings.EqualFold(c.Name, wanted) })
	}
	if i < 0 {
		return "", false
	}
	return s.choices[i].Value, true
}

// label is what a user would type for a choice: its value, unless that is the program's private id.
func label(c acp.SessionConfigSelectOption) string {
	if strings.IndexAny(string(c.Value), "_$") == 0 {
		return c.Name
	}
	return string(c.Value)
}

func (s selector) current() string {
	if i := slices.IndexFunc(s.choices, func(c acp.SessionConfigSelectOption) bool { return c.Value == s.selected }); i >= 0 {
		return label(s.choices[i])
	}
	return string(s.selected)
}

func (s selector) String() string {
	var labels []string
	for _, c := range s.choices {
		labels = append(labels, label(c))
	}
	return cmp.Or(strings.Join(labels, ", "), "no choice")
}
