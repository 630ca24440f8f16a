package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"subagy/internal/job"
)

// quietAfter is how long a running job is silent before that is worth a glance.
const quietAfter = 2 * time.Minute

// jobTable is the table of jobs that status, list, pending and watch share.
type jobTable struct {
	*table[*job.Job]
	ids shortIDs
}

// newJobTable measures the jobs. With history it also tells each one's kind and age.
func newJobTable(p *page, jobs []*job.Job, ids shortIDs, history bool) jobTable {
	cols := []column{
		{title: "ID"},
		{title: "STATE"},
		{title: "TITLE", flex: true},
		{title: "ROUND", right: true, spare: 4},
		{title: "TIME", right: true, spare: 1},
		{title: "TOKENS", right: true, spare: 3},
		{title: "CREATED", right: true, spare: 2},
	}
	return jobTable{ids: ids, table: newTable(p, cols, jobs, func(j *job.Job, row []span) []span {
		title, round, created := j.Title, "", ""
		if j.Kind != job.KindRun && j.Kind != "" && !strings.HasPrefix(strings.ToLower(title), string(j.Kind)) {
			title = string(j.Kind) + ": " + title
		}
		if j.Round > 0 {
			round = strconv.Itoa(j.Round)
		}
		if history {
			created = ago(j.CreatedAt, p.now)
		}
		return append(row, bold.of(ids.of(j.ID)), badgeOf(j), plain.of(title), plain.of(round),
			plain.of(elapsed(j, p.now)), plain.of(tokenCount(j.Progress.Usage)), dim.of(created))
	})}
}

func elapsed(j *job.Job, now time.Time) string {
	if d, started := j.Elapsed(now); started {
		return lapse(d)
	}
	return ""
}

// detailed prints every job with its details.
func (r jobTable) detailed(jobs []*job.Job) {
	r.header()
	for _, j := range jobs {
		r.entry(j, r.details(j))
	}
}

func (r jobTable) entry(j *job.Job, details [][]span) {
	r.print(j)
	for _, line := range details {
		r.p.line(append([]span{plain.of(spaces(r.indent()))}, line...)...)
	}
}

func (r jobTable) indent() int { return r.cols[0].width + gutter }

// details are the lines under a job's row: what it is doing or what went
// wrong, and its checks.
func (r jobTable) details(j *job.Job) [][]span {
	var lines [][]span
	if j.State.Active() {
		silence := dim.of("")
		if at := j.Progress.LastEventAt; j.State == job.Running && !at.IsZero() {
			if silence.text = " · " + ago(at, r.p.now); r.p.now.Sub(at) >= quietAfter {
				silence.style = yellow
			}
		}
		room := r.p.width - r.indent() - columns(silence.text)
		lines = append(lines, []span{dim.of(cut(doing(j, r.ids, r.p.now), room)), silence})
	} else if text := trouble(j); text != "" {
		lines = append(lines, []span{badgeOf(j).style.of(text)})
	}
	if ticks := j.Progress.Checks; len(ticks) > 0 && j.State != job.Queued {
		lines = append(lines, r.checks(ticks))
	}
	return lines
}

// checks names each check if there is room, and else counts those that passed.
func (r jobTable) checks(ticks []job.Tick) []span {
	var all, failed []span
	width, passed := r.indent()-gutter, 0
	for _, t := range ticks {
		named := []span{plain.of(spaces(gutter)), checkMark(t.Passed), dim.of(Clean(t.Command))}
		all, width = append(all, named...), width+gutter+columns(named[1].text+named[2].text)
		if t.Passed {
			passed++
		} else {
			failed = append(failed, named...)
		}
	}
	if width <= r.p.width || passed == 0 || len(ticks) == 1 {
		return all[1:]
	}
	return append([]span{green.of(fmt.Sprintf("%d passed", passed))}, failed...)
}

// tally counts jobs by where they stand: "2 running, 1 pass".
func tally(jobs []*job.Job) string {
	var order []string
	counts := map[string]int{}
	for _, j := range jobs {
		_, word, _ := strings.Cut(badgeOf(j).text, " ")
		if counts[word]++; counts[word] == 1 {
			order = append(order, word)
		}
	}
	for i, word := range order {
		order[i] = fmt.Sprintf("%d %s", counts[word], word)
	}
	return strings.Join(order, ", ")
}

// stepsFor suggests what to do about a table of jobs.
func stepsFor(jobs []*job.Job, ids shortIDs) []step {
	var steps []step
	var latest, unread *job.Job
	mergeable := 0
	for _, j := range jobs {
		if j.State.Active() || j.State == job.Missing {
			continue
		}
		if latest == nil || j.FinishedAt.After(latest.FinishedAt) {
			latest = j
		}
		if !j.Harvested && (unread == nil || j.Trust() < unread.Trust()) { // what needs a person comes first
			unread = j
		}
		if !j.Harvested && j.Trust() == job.MayLand && j.Mode == job.InWorktree {
			mergeable++
		}
	}
	if j := cmp.Or(unread, latest); j != nil {
		steps = append(steps, resultStep(ids.of(j.ID)))
	}
	if mergeable > 1 {
		steps = append(steps, landStep(""))
	}
	if slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.State.Active() }) {
		steps = append(steps, step{"Watch progress", "sub-agy watch"})
	}
	if len(steps) == 0 {
		steps = append(steps, runStep)
	}
	return steps
}
