package view

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Doctor prints whether this machine is ready, and what to do if it is not.
func (v *View) Doctor(d *reply.Doctor) error {
	shape := *d
	shape.Agents, shape.Issues, shape.Hints = job.OrEmpty(d.Agents), job.OrEmpty(d.Issues), job.OrEmpty(d.Hints)
	return v.show(shape, func(p *page) {
		ready := red.of("! not ready")
		if d.OK {
			ready = green.of("+ ready")
		}
		p.headline(ready, join(" ", "sub-agy", d.Version))
		p.heading("Agents")
		for _, agent := range d.Agents {
			p.program(agent, agent.Name == d.DefaultAgent)
		}
		p.heading("This machine")
		p.probe(sign(d.GitVersion != nil), "git", cmp.Or(orZero(d.GitVersion), "not found"))
		if d.Agy.Found && d.Login != "" {
			p.probe(loginMark(d.Login), "agy login", spoken(d.Login))
		}
		sandbox := yellow.of("! ")
		if d.Sandbox == "on" {
			sandbox = sign(true)
		}
		p.probe(sandbox, "sandbox", d.Sandbox)
		p.probe(dim.of("- "), "review gate", d.ReviewGate)
		p.gap()
		p.path("Config", d.ConfigPath)
		p.path("State", d.StateDir)
		if space := d.Space; space.FinishedBytes+space.KeptBytes > 0 {
			p.field("Disk", held(space)+"; "+humanize.IBytes(uint64(space.KeptBytes))+" is kept to make checks quick")
		}
		p.gap()
		p.text(dim.of(d.Terms))
		p.advice(d)
	})
}

func (p *page) program(agent reply.Program, isDefault bool) {
	mark, found, role := dim.of("- "), "not installed", ""
	if isDefault {
		mark, role = sign(false), "(default)"
	}
	if agent.Found {
		mark, found = sign(true), join("  ", Clean(orZero(agent.Version)), Clean(agent.Path))
	}
	p.probe(mark, agent.Name, join(" ", cmp.Or(found, "found"), role))
}

func (p *page) probe(mark span, name, finding string) {
	const nameWidth = len("review gate")
	p.hang(mark.style.of("  "+mark.text+padRight(cut(Clean(name), nameWidth), nameWidth)+"  "), plain.of(finding))
}

func loginMark(login string) span {
	if login == "unknown" {
		return yellow.of("? ")
	}
	return sign(login == "ok" || login == "api_key")
}

func (p *page) advice(d *reply.Doctor) {
	if len(d.Issues) > 0 {
		p.heading("Problems")
	}
	for _, issue := range d.Issues {
		p.hang(indented(sign(false)), plain.of(issue))
	}
	if len(d.Hints) > 0 {
		p.heading("What to do")
	}
	for _, hint := range d.Hints {
		p.hang(dim.of("  - "), plain.of(hint))
	}
	if d.OK {
		p.next(runStep)
	} else {
		p.next(step{"Then check again", "sub-agy doctor"})
	}
}

func held(space reply.Space) string {
	return fmt.Sprintf("the worktrees of %s hold %s", count(space.FinishedJobs, "finished job"), humanize.IBytes(uint64(space.FinishedBytes)))
}

// Space gives notice of the room that finished jobs hold, once that matters.
func (v *View) Space(space reply.Space) {
	if space.Matters() {
		v.Notice("In all projects, " + held(space) + ". To free those that have landed: sub-agy cleanup --merged")
	}
}
