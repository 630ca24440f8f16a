package view

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"subagy/internal/job"
)

const day = 24 * time.Hour

// lapse gives a duration in its two largest units: 45s, 2m10s, 3h05m, 2d4h.
func lapse(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Minute:
		return strconv.Itoa(int(d/time.Second)) + "s"
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < day:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd%dh", d/day, d%day/time.Hour)
}

// millis is lapse for measurements, where parts of a second matter.
func millis(ms float64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%.0fms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.1fs", ms/1000)
	}
	return lapse(time.Duration(ms) * time.Millisecond)
}

// ago gives an age in its largest unit, and "" for the zero time.
func ago(t, now time.Time) string {
	if t.IsZero() {
		return ""
	}
	age := lapse(now.Sub(t))
	return age[:strings.IndexAny(age, "dhms")+1] + " ago"
}

// due tells a time to come on the reader's clock: "in 2h10m (16:40)".
func due(t, now time.Time) string {
	t, layout := t.In(now.Location()), "Jan 2 15:04"
	if t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		layout = "15:04"
	}
	return fmt.Sprintf("in %s (%s)", lapse(t.Sub(now)), t.Format(layout))
}

// tokenCount is a total for a table: 950, 12.3k, 1.2M.
func tokenCount(u *job.Usage) string {
	if u == nil {
		return ""
	}
	return strings.ReplaceAll(humanize.SIWithDigits(float64(u.Total), 1, ""), " ", "")
}

func tokenDetail(u *job.Usage) string {
	if u == nil {
		return ""
	}
	return fmt.Sprintf("%s (%s in, %s out)", humanize.Comma(u.Total), humanize.Comma(u.Input), humanize.Comma(u.Output))
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

// spoken turns a name from the JSON into words.
func spoken[S ~string](name S) string { return strings.ReplaceAll(string(name), "_", " ") }

// join joins the parts that are not empty.
func join(sep string, parts ...string) string {
	joined := ""
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += sep
		}
		joined += part
	}
	return joined
}

// bar fills a share of width, and shows something for any share above zero.
func bar(share float64, width int) string {
	if !(share > 0) || width < 1 {
		return ""
	}
	return strings.Repeat("█", max(1, int(math.Round(min(share, 1)*float64(width)))))
}

func shortSHA(sha string) string { return sha[:min(len(sha), 12)] }

func branchName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// shortIDs knows which endings of the ids on a page belong to two jobs.
type shortIDs map[string]bool

// An id is shortened to its random part, or else to that and its time of day.
const randomEnding, timedEnding = len("xxxx"), len("HHMMSS-xxxx")

func shorten[T any](items []T, id func(T) string) shortIDs {
	shared, owner := shortIDs{}, make(map[string]string, len(items))
	for _, n := range []int{randomEnding, timedEnding} {
		clear(owner)
		for _, item := range items {
			whole := id(item)
			if n == timedEnding && !shared[ending(whole, randomEnding)] {
				continue
			}
			end := ending(whole, n)
			if other, taken := owner[end]; taken && other != whole {
				shared[end] = true
			}
			owner[end] = whole
		}
	}
	return shared
}

// ShortIDs returns the jobs' ids as a table of them would show them.
func ShortIDs(jobs []*job.Job) []string {
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.ID
	}
	return shorten(ids, func(id string) string { return id }).all(ids)
}

// of returns the shortest ending that tells id from the others on the page.
func (shared shortIDs) of(id string) string {
	for _, n := range []int{randomEnding, timedEnding} {
		if end := ending(id, n); !shared[end] {
			return end
		}
	}
	return id
}

func (shared shortIDs) all(ids []string) []string {
	short := make([]string, len(ids))
	for i, id := range ids {
		short[i] = shared.of(id)
	}
	return short
}

// alone shortens ids on a page about one job.
var alone shortIDs

func ending(id string, n int) string { return id[max(0, len(id)-n):] }

func jobID(j *job.Job) string { return j.ID }
