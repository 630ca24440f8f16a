package view

import "strings"

// Help is what --help says of a command.
type Help struct {
	Synopsis string // like "sub-agy run [TEXT | @FILE]"
	Summary  string
	Details  string
	Aliases  []string
	Sections []Section // its commands by group, then its flags
	Examples []string
	Everyday bool // the examples are the usual path, and come first
}

// Section is a titled list of commands or flags.
type Section struct {
	Title   string
	Entries []Entry
}

// Entry is a command or a flag, and what it is for.
type Entry struct{ Name, Meaning string }

// Help prints a command's help. It is for people, wherever stdout leads.
func (v *View) Help(h Help) error {
	return v.print(v.out, func(p *page) {
		p.text(plain.of(h.Summary + "."))
		p.gap()
		p.whole(dim.of("Usage: "), bold.of(h.Synopsis))
		if len(h.Aliases) > 0 {
			p.hang(dim.of("Alias: "), plain.of(strings.Join(h.Aliases, ", ")))
		}
		p.gap()
		p.text(plain.of(h.Details))
		if h.Everyday {
			p.examples("Every day", h.Examples)
		}
		for _, section := range h.Sections {
			p.section(section)
		}
		if !h.Everyday && len(h.Examples) > 0 {
			p.examples("Examples", h.Examples)
		}
	})
}

func (p *page) examples(title string, lines []string) {
	p.heading(title)
	for _, line := range lines {
		p.put(cyan.of("  " + line))
		p.endLine()
	}
}

func (p *page) section(s Section) {
	widest := 0
	for _, entry := range s.Entries {
		widest = max(widest, columns(entry.Name))
	}
	p.heading(s.Title)
	for _, entry := range s.Entries {
		if widest > p.width/3 {
			p.hang(plain.of("  "), cyan.of(entry.Name))
			p.hang(plain.of("      "), plain.of(entry.Meaning))
		} else {
			p.hang(cyan.of("  "+padRight(entry.Name, widest+gutter)), plain.of(entry.Meaning))
		}
	}
}
