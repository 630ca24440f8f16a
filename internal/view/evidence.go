package view

import (
	"cmp"
	"fmt"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// How much of the evidence a report shows. The diff and the logs have the rest.
const shownFiles, shownOutputLines = 20, 12

// changes prints what git says that the job changed, and how that would merge.
func (p *page) changes(r *reply.Result) {
	if r.FileCount == 0 {
		return
	}
	p.heading("Changes")
	files, total := parseStat(r.DiffStat)
	if len(files) == 0 {
		for _, path := range r.Files {
			files = append(files, fileStat{path: Clean(path)})
		}
	}
	p.fileStats(files[:min(len(files), shownFiles)])
	if len(files) > shownFiles {
		p.whole(dim.of("  The rest: "), cyan.of("sub-agy diff --stat "+alone.of(r.JobID)))
	}
	p.hang(plain.of("  "), dim.of(cmp.Or(total, count(r.FileCount, "file")+" changed")))
	p.hang(plain.of("  "), mergeStanding(r))
}

// fileStat is a line of `git diff --stat`.
type fileStat struct{ path, lines, graph string }

func parseStat(stat string) (files []fileStat, total string) {
	for line := range strings.Lines(stat) {
		line = Clean(line)
		at := strings.LastIndex(line, " | ")
		if at < 0 {
			total = cmp.Or(line, total)
			continue
		}
		lines, graph, _ := strings.Cut(strings.TrimSpace(line[at+len(" | "):]), " ")
		if strings.Trim(graph, "+-") != "" { // a binary file's sizes
			graph = ""
		}
		files = append(files, fileStat{strings.TrimSpace(line[:at]), lines, graph})
	}
	return files, total
}

// fileStats lays git's lines out afresh, since git made them for another width.
func (p *page) fileStats(files []fileStat) {
	pathWidth, linesWidth, longest := 0, 0, 1
	for _, f := range files {
		pathWidth, linesWidth = max(pathWidth, columns(f.path)), max(linesWidth, columns(f.lines))
		longest = max(longest, len(f.graph))
	}
	graphWidth := min(longest, p.width/5)
	pathWidth = min(pathWidth, p.width-linesWidth-graphWidth-len("  "+"  "+" "))
	scaled := func(graph, sign string) string {
		n := strings.Count(graph, sign)
		if longest > graphWidth { // keep a column spare, since neither sign may vanish
			n = max(min(n, 1), n*(graphWidth-1)/longest)
		}
		return strings.Repeat(sign, n)
	}
	for _, f := range files {
		text := "  " + padRight(cutStart(f.path, pathWidth), pathWidth) + "  " + padLeft(f.lines, linesWidth) + " "
		if f.graph == "" {
			text = strings.TrimRight(text, " ")
		}
		p.line(plain.of(text), green.of(scaled(f.graph, "+")), red.of(scaled(f.graph, "-")))
	}
}

func mergeStanding(r *reply.Result) span {
	if r.Mode == job.InPlace {
		return plain.of("These changes are already in your folder.")
	}
	if r.Merge == nil {
		return span{}
	}
	target := cmp.Or(branchName(r.Merge.Target), "the branch it started from")
	switch {
	case r.Merge.Merged:
		return green.of("Already merged into " + target + ".")
	case !r.Merge.Clean:
		return red.of(join(": ", "Conflicts with "+target, job.Few(r.Merge.Conflicts)))
	case r.Merge.Behind > 0:
		return plain.of(fmt.Sprintf("No conflicts with %s, which has gained %s since.", target, count(r.Merge.Behind, "commit")))
	}
	return plain.of("No conflicts with " + target + ".")
}

// checks prints each check, and the end of the output of those that failed.
func (p *page) checks(title string, checks []job.Check) {
	if len(checks) > 0 {
		p.heading(title)
	}
	for _, c := range checks {
		p.hang(indented(checkMark(c.Passed)), plain.of(Clean(c.Command)+"  ("+millis(c.Seconds*1000)+")"))
		if c.Passed {
			continue
		}
		onBase := ""
		if c.PassedOnBase != nil {
			if onBase = "it fails without these changes too"; *c.PassedOnBase {
				onBase = "it passes without these changes"
			}
		}
		p.hang(plain.of("    "), red.of(join("; ", fmt.Sprintf("exit %d", c.ExitCode), onBase)))
		lines := strings.Split(strings.TrimRight(cleanText(c.OutputTail), "\n"), "\n")
		lines = lines[max(0, len(lines)-shownOutputLines):]
		for i := range lines {
			lines[i] = cut(lines[i], 3*p.width)
		}
		p.quote(4, plain.of(strings.Join(lines, "\n")))
		if c.LogPath != "" {
			p.whole(dim.of("    Log: "), dim.of(c.LogPath))
		}
	}
}
