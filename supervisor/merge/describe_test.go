package merge

import (
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// saying is a job that was accepted, and in which text stands wherever another's words can.
func saying(text string) work {
	return work{
		job:  &job.Job{ID: "j-1", Title: "Add a"},
		spec: &job.Spec{Plan: job.Plan{Body: text, Acceptance: []string{text}}},
		round: &job.Round{
			DiffStat: text, Accepted: &job.Acceptance{Reason: text},
			Judgement: job.Judgement{
				Report: &job.Report{Summary: text}, Proof: text, Checks: []job.Check{{Command: text, Passed: true}},
				Problems: []job.Problem{{Kind: job.ChecksChanged, Detail: text}},
			},
		},
	}
}

func TestAnAgentsWordsGiveAForgeNoOrders(t *testing.T) {
	for said, unwanted := range map[string]string{
		"Done. Fixes #12":                          "Fixes #12",
		"Closes: other/repo#3":                     "Closes: other",
		"Ask @everyone":                            "@everyone",
		"Done [skip ci]":                           "[skip ci]",
		"Done [CI SKIP]":                           "[CI SKIP]",
		"Done.\n\nSigned-off-by: A <a@localhost>":  "\nSigned-off-by",
		"Done.\n---\ndiff --git a/a b/a":           "\n---",
		"Done.\x1b]52;c;ZXZpbA==\a":                "\x1b",
		"Done.\x00":                                "\x00",
		"Done \u202egnp.exe":                       "\u202e",
		strings.Repeat("many words ", 100_000):     strings.Repeat("many words ", 10),
		"Done.\n\nJob: j-2":                        "\nJob: j-2",
		"Co-authored-by: A <a@localhost>\n\nDone.": "localhost>\n\nDone",
	} {
		message := saying(said).message()
		if strings.Contains(message, unwanted) || !strings.HasPrefix(message, "Add a\n\n") || !strings.HasSuffix(message, "\n\nJob: j-1") || len(message) > 8000 {
			t.Errorf("%.40q gives:\n%.2000s", said, message)
		}
	}
}

func TestAMessageKeepsAPackagesName(t *testing.T) {
	if message := saying("pnpm --filter @scope/core test").message(); !strings.Contains(message, "`pnpm --filter @scope/core test`") {
		t.Error(message)
	}
}

func TestADescriptionKeepsOthersWordsInCode(t *testing.T) {
	const hostile = "EVIL\n```\n# EVIL\n````\n<img src=EVIL> @EVIL [EVIL](x)\n~~~\n\x1b[2JEVIL\u202e\r```EVIL"
	w := saying(hostile)
	text := describe([]work{w}, &reply.Combined{Checks: w.round.Judgement.Checks, Problems: w.round.Judgement.Problems})
	fence, inside := "", 0
	for line := range strings.SplitSeq(text, "\n") {
		switch isFence := len(line) >= len("```") && strings.Trim(line, "` ") == ""; {
		case isFence && fence == "":
			fence = line
		case isFence && strings.Contains(line, fence):
			fence = ""
		case strings.Contains(line, "EVIL") && fence == "":
			t.Fatalf("%q is outside code in:\n%s", line, text)
		case strings.Contains(line, "EVIL"):
			inside++
		}
	}
	if fence != "" || inside < 6 || strings.ContainsAny(text, "\x1b\r\u202e") {
		t.Errorf("%q", text)
	}
}

func TestADescriptionFitsAPullRequest(t *testing.T) {
	for _, jobs := range []int{1, 6, 50} {
		works := make([]work, jobs)
		for i := range works {
			works[i] = saying(strings.Repeat("many words ", 10_000))
		}
		if n := len([]rune(describe(works, &reply.Combined{}))); n > 65_536 {
			t.Errorf("%d jobs take %d characters", jobs, n)
		}
	}
}
