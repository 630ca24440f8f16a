package job

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// OrNull turns a zero value into JSON's null.
func OrNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// OrEmpty turns a nil slice into JSON's [].
func OrEmpty[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}

// Clip cuts s to at most n characters, the last of them "…" if any were cut.
func Clip(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		if count == n {
			return s[:cut] + "…"
		}
		count, cut = count+1, i
	}
	return s
}

// Few lists the first items of many: "a, b, c and 7 more".
func Few(items []string) string {
	const shown = 10
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

var colors = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`) })

// Uncolored drops a program's color codes, which only waste a planner's
// context. Making text safe for a terminal is the view's job.
func Uncolored(s string) string { return colors().ReplaceAllString(s, "") }
