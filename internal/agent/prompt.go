package agent

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"text/template"

	"subagy/internal/job"
)

// Brief is everything that a prompt is made from.
type Brief struct {
	Kind job.Kind
	Mode job.Mode
	Plan job.Plan // its Body is the task, the question or the review's focus

	Root, Dir  string
	RepoChecks []string // run at Root; the plan's checks run in Dir
	Confined   bool
	NoSchema   bool

	Known    bool     // the conversation already holds the task: send only what is new
	Progress string   // when not Known: the last summary of earlier rounds' work
	Earlier  []string // when not Known: feedback from earlier rounds, oldest first

	Feedback  []string       // to act on now
	Judgement *job.Judgement // the failed verdict to repair
	Base      string         // the commit that it was judged against
	Conflicts []string       // files in which a merge left conflict markers
	OtherSide []string       // the messages of the commits that they conflict with
	Resumed   bool           // the last attempt was cut short
	Review    *ReviewPart
	Invalid   string // why the previous answer did not fit the schema
}

// ReviewPart is the share of a review's target that one prompt carries.
type ReviewPart struct {
	Target     string
	Number, Of int
	Text       string
	Skipped    []job.Skipped
	Work       *job.ReviewedWork // if the change is a job's
}

// Prompt writes what the agent is told. The user's text is in it byte for byte,
// and never first, where a program might read it as a command.
func Prompt(b Brief) string {
	switch {
	case b.Kind.Reviews():
		return render("review.md", b)
	case b.Mode == job.ReadOnly:
		return render("ask.md", b)
	}
	return render("work.md", b)
}

//go:embed prompts/*.md
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"fenced":     job.Fenced,
		"paragraph":  paragraph,
		"failing":    failing,
		"repairable": repairable,
	}).ParseFS(promptFiles, "prompts/*.md"))
})

func render(name string, data any) string {
	var text strings.Builder
	if err := prompts().ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // the templates are embedded, and the tests take every branch
	}
	return text.String()
}

// paragraph ends text with a newline, unless it has one.
func paragraph(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

type failedCheck struct {
	job.Check
	FailedBefore bool
}

func failing(checks []job.Check) []failedCheck {
	var failed []failedCheck
	for _, c := range checks {
		if !c.Passed && !c.Excused {
			failed = append(failed, failedCheck{c, c.PassedOnBase != nil && !*c.PassedOnBase})
		}
	}
	return failed
}

// repairable leaves out the problems that only a person can settle.
func repairable(problems []job.Problem) []job.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p job.Problem) bool { return p.ForUser || p.Kind == job.NoChecks })
}
