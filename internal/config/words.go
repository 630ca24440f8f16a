package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/xhit/go-str2duration/v2"

	"subagy/internal/job"
)

// Efforts lists the levels of effort, least first.
var Efforts = []string{"low", "medium", "high", "xhigh", "max"}

// ParseDuration reads Go's durations, plus "d" for days. Only 0 may lack a
// unit, and none may be negative.
func ParseDuration(s string) (time.Duration, error) {
	s = strings.TrimSpace(s)
	d, err := str2duration.ParseDuration(s)
	shown := job.Clip(s, 40)
	switch _, notNumber := strconv.ParseUint(s, 10, 64); {
	case err == nil && d < 0:
		return 0, fmt.Errorf("%q is negative; use 0 for no limit", shown)
	case err == nil:
		return d, nil
	case notNumber == nil:
		return 0, fmt.Errorf("%q has no unit; write %[1]ss, %[1]sm, %[1]sh or %[1]sd", shown)
	}
	return 0, fmt.Errorf("%q is not a duration such as 90s, 30m, 1h30m or 2d", shown)
}

// Nearest returns the known word that word is most likely a slip for: one with
// about a letter in four wrong, or two neighbours swapped. Case is ignored.
func Nearest(word string, known []string) (string, bool) {
	word = strings.ToLower(word)
	best, least := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		limit := max(1, len(lower)/4)
		if len(word) > len(lower)+limit {
			continue
		}
		distance := levenshtein.ComputeDistance(word, lower)
		if distance == 2 && swapped(word, lower) {
			distance = 1
		}
		if distance <= limit && (best == "" || distance < least) {
			best, least = candidate, distance
		}
	}
	return best, best != ""
}

// swapped reports whether exchanging two neighbouring letters turns a into b.
func swapped(a, b string) bool {
	for i := 1; i < len(a); i++ {
		if a[:i-1]+a[i:i+1]+a[i-1:i]+a[i+1:] == b {
			return true
		}
	}
	return false
}
