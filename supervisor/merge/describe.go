package merge

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// message is that of the commit which a job lands as.
func (w work) message() string {
	accepted := ""
	if w.round.Accepted != nil {
		accepted = job.Prose(w.acceptance())
	}
	return job.Paragraphs(job.OneLine(w.job.Title), job.Prose(w.round.Summary()), job.Prose(w.evidence()), accepted, "Job: "+w.job.ID)
}

// evidence is what our own checks showed of the job.
func (w work) evidence() string {
	judged := &w.round.Judgement
	var commands []string
	for _, check := range judged.Checks {
		commands = append(commands, "`"+job.Clip(check.Command, 100)+"`")
	}
	if len(commands) == 0 {
		return "No check was run."
	}
	text := "Checked with " + job.Few(commands) + "."
	if line := judged.Evidence(); line != "" {
		text += " " + strings.TrimSuffix(line, ".") + "."
	}
	return text
}

// acceptance says what a person accepted, and why.
func (w work) acceptance() string {
	text := "Accepted"
	if flaws := w.round.Judgement.Flaws(); len(flaws) > 0 {
		text += " despite " + job.JoinFlaws(flaws)
	}
	return strings.TrimSuffix(text+": "+w.round.Accepted.Reason, ": ")
}

func pullRequestTitle(works []work) string {
	title := job.Clip(job.OneLine(works[0].job.Title), 100)
	if len(works) > 1 {
		title += fmt.Sprintf(", and %d more", len(works)-1)
	}
	return title
}

// describe writes a pull request's description. Every word that is not ours
// stands in code, where a forge renders no link, mention or markup.
func describe(works []work, combined *reply.Combined) string {
	const longest = 60_000 // GitHub takes 65,536 characters
	var text strings.Builder
	room := max(longest/(4*len(works)+2)-100, 100)
	section := func(heading string, lines ...string) {
		if body := strings.TrimSpace(strings.Join(lines, "\n")); body != "" {
			fmt.Fprintf(&text, "**%s**\n\n%s\n\n", heading, job.Fenced(job.Clip(printable(body), room)))
		}
	}
	problems := func(all []job.Problem) (lines []string) {
		for _, p := range all {
			lines = append(lines, "- "+string(p.Kind)+": "+job.Clip(p.Detail, 500))
		}
		return lines
	}
	for i, w := range works {
		fmt.Fprintf(&text, "## %d. `%s`\n\n", i+1, strings.ReplaceAll(job.Clip(job.OneLine(w.job.Title), 100), "`", "'"))
		asked := []string{job.Clip(strings.TrimSpace(w.spec.Plan.Body), 3000)}
		for _, criterion := range slices.Concat(w.spec.Plan.Acceptance, w.spec.Plan.Constraints) {
			asked = append(asked, "- "+job.Clip(criterion, 300))
		}
		section("What was asked", asked...)
		section("What changed, in the agent's words", job.Prose(w.round.Summary()), "", w.round.DiffStat)
		section("The proof", job.Prose(w.evidence()))
		if w.round.Accepted != nil {
			section("What was accepted, and why", append([]string{job.Prose(w.acceptance())}, problems(w.round.Judgement.Problems)...)...)
		}
	}
	text.WriteString("## All of it together\n\n")
	var checks []string
	for _, check := range combined.Checks {
		checks = append(checks, fmt.Sprintf("exit %d  %s", check.ExitCode, job.Clip(job.OneLine(check.Command), 200)))
	}
	section("Checks", checks...)
	section("Known, and not new", problems(combined.Problems)...)
	return text.String()
}

// printable drops the control characters from lines of text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, job.Uncolored(text))
}
