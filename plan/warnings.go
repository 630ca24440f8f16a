package plan

import (
	"fmt"
	"strings"

	"subagy/internal/job"
	"subagy/internal/lazy"
)

// Warnings lists what is allowed in a plan, but is unlikely to do what its author meant.
func Warnings(p job.Plan) []string {
	warnings := []string{}
	warn := func(format string, entries []string, suspect func(string) bool) {
		var found []string
		for _, entry := range entries {
			if suspect(entry) {
				found = append(found, fmt.Sprintf("%q", brief(entry)))
			}
		}
		if len(found) > 0 {
			warnings = append(warnings, fmt.Sprintf(format, job.Few(found)))
		}
	}
	for _, list := range []struct {
		key     string
		entries []string
	}{{"scope", p.Scope}, {"proof", p.Proof}, {"changes_tests", p.ChangesTests}} {
		warn(list.key+" has what looks like prose, but is matched as a path: %s", list.entries, looksLikeProse)
		warn(list.key+` has a \ between names, where a path needs /: %s`, list.entries, backslashPattern().MatchString)
	}
	if len(p.Proof) <= 20 && len(p.Scope) <= 500 { // every pair is compared
		warn("proof names files that scope does not let the job change: %s", p.Proof, outside(p.Scope))
	}
	if len(p.Scope) == 0 && scopeLinePattern().MatchString(p.Body) {
		warnings = append(warnings, "the task has a scope: line, which is enforced only in a header at the top of the plan")
	}
	if len(p.Checks) == 0 && checksLinePattern().MatchString(p.Body) {
		warnings = append(warnings, "the task has a checks: line, which is run only from a header at the top of the plan")
	}
	return warnings
}

var (
	backslashPattern  = lazy.Regexp(`[\pL\pN]\\[\pL\pN*]`)
	scopeLinePattern  = lazy.Regexp(`(?m)^scope[:：]`)
	checksLinePattern = lazy.Regexp(`(?m)^checks[:：]`)
	spacedNamePattern = lazy.Regexp(`^[^\s,;]*/(?:[^\s,;/*.()]+ ){1,3}[^\s,;]*(?:\.\w+|/|\*)$|^[^\s,;/*.]+ [^\s,;]*(?:\.\w+|/|\*)$`)
	sentencePattern   = lazy.Regexp(`(?i)[，。；：【]|^(?:all|any|anything|everything|none|n/a|tbd)$|^(?:only|just|all|the|any|in|under|not|except) `)
)

// looksLikeProse tells "only the login code" from "docs/my notes.md".
func looksLikeProse(entry string) bool {
	entry = strings.TrimSpace(strings.TrimPrefix(entry, "!"))
	return sentencePattern().MatchString(entry) || strings.Contains(entry, " ") && !spacedNamePattern().MatchString(entry)
}

// outside returns a test for proof entries that share no file with scope.
func outside(scope []string) func(string) bool {
	allowed, err := NewScope("", scope)
	return func(entry string) bool {
		if err != nil || len(scope) == 0 || strings.HasPrefix(entry, "!") {
			return false
		}
		proof, err := NewScope("", []string{entry})
		_, overlaps := proof.Overlap(allowed)
		return err == nil && !overlaps
	}
}
