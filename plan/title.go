package plan

import (
	"strings"
	"unicode"

	"subagy/internal/job"
	"subagy/internal/lazy"
)

// labels are headings that any plan might have, and so say nothing of this one.
const labels = `why|what|how|title|task|tasks|plan|implementation plan|goals?|objectives?|purpose|summary|overview|intent|outcome|` +
	`context|background|motivation|problem|problem statement|description|details|introduction|instructions|requirements|scope|` +
	`目标|任务|背景|概述`

var (
	commentPattern = lazy.Regexp(`(?ms)^[ \t]*<!--.*?(?:-->|\z)|<!--[^\n]*?-->`)
	// markupPattern matches what stands around a line's words: a heading's marks, a quotation's, tags and images.
	markupPattern = lazy.Regexp(`^(?:\s*(?:#+(?:\s|$)|>|</?[A-Za-z][^<>]*>|\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?))*\s*|(?:\s*</[A-Za-z][^<>]*>)+$`)
	labelPattern  = lazy.Regexp(`(?i)^[*_]*(?:task id\W+[\w.]+$|(?:` + labels + `)[*_]*(?:[:：][*_]*\s*|\??$))`)
)

// titleOf returns the first words of body that are about the task.
func titleOf(body string) string {
	if strings.Contains(body, "<!--") {
		body = commentPattern().ReplaceAllString(body, "")
	}
	for text := range strings.Lines(body) {
		text = job.Clip(strings.TrimSpace(text), 1000)
		if fenceOf(text) != "" {
			continue
		}
		text = labelPattern().ReplaceAllString(markupPattern().ReplaceAllString(text, ""), "")
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
			return job.Clip(strings.Join(strings.Fields(text), " "), 80)
		}
	}
	return "Untitled plan"
}
