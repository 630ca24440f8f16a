package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"subagy/internal/job"
)

// maxFault bounds, in characters, the error text that is kept and searched.
const maxFault = 4000

// sign is wording by which a reason is known.
type sign struct {
	reason  job.Reason
	wording *regexp.Regexp
}

// signs serves every program, since they relay the same services' errors. The
// first match wins: a spent quota is also a 429, and a 429 may mention a model.
var signs = sync.OnceValue(func() []sign {
	status := func(codes string) string { return `(code|status|error|http)\W{0,3}(` + codes + `)\b` }
	of := func(reason job.Reason, wordings ...string) sign {
		return sign{reason, regexp.MustCompile(`(?i)` + strings.Join(wordings, "|"))}
	}
	return []sign{
		of(job.QuotaSpent, `quota reached`, `resets in \d`, `quota will reset`, `credits? balance is too low`, `out of credits`,
			`hit your [\w ]{0,20}limit`, `usage limit reached`, `daily quota`, `quota.*per ?day`, `TerminalQuotaError`,
			`insufficient_quota`, `quota exceeded\. check your plan`),
		of(job.RateLimit, status("429"), `RESOURCE_EXHAUSTED`, `rate.?limit`, `too many requests`),
		of(job.Auth, status("401"), `UNAUTHENTICATED`, `unauthorized`, `authentication.(required|failed|expired|error)`,
			`failed to authenticate`, `not (logged|signed) in`, `(log|sign) (back in|in again)`, `api key (not valid|expired)`,
			`(invalid|incorrect) (x-)?api.key`, `API_KEY environment variable`, `missing environment variable`, `auth method (selected|in)`, `set an auth method`),
		of(job.BadModel, `invalid model`, `unknown model`, `model_not_found`, `ModelNotFound`, `issue with the selected model`,
			`\bmodels?\b.{0,80}((is|was) not found|does not exist|is not supported)`),
		of(job.Network, status(`5\d\d`), `network (issue|error)`, `waiting for network`, `(?-i:UNAVAILABLE)`, `service unavailable`,
			`overloaded`, `high demand`, `internal server error`, `connection (refused|reset|error|closed)`, `unable to connect`,
			`ECONN(REFUSED|RESET)`, `ENOTFOUND`, `ETIMEDOUT`, `EAI_AGAIN`, `no such host`, `fetch failed`, `i/o timeout`, `request timed out`,
			`stream (disconnected|was interrupted)`, `error sending request`, `unexpected EOF$`),
	}
})

type wordings struct{ lost, badFlag, link, resetIn, resetAt *regexp.Regexp }

var patterns = sync.OnceValue(func() wordings {
	return wordings{
		lost: regexp.MustCompile(`(?i)conversation "[^"]*" not found|no conversation found|no rollout found|` +
			`invalid session identifier|no previous sessions found`),
		badFlag: regexp.MustCompile(`(?i)(flags? provided but not defined|unknown (option|argument|feature flag)|unexpected argument).*`),
		link:    regexp.MustCompile(`(?i)https?://[^\s"')]*(\?|auth|login|sign-?in|device|@)[^\s"')]*`),
		resetIn: regexp.MustCompile(`(?i)resets? (?:in|after) ((?:[\d.]+(?:ms|h|m|s))+)`),
		resetAt: regexp.MustCompile(`try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`),
	}
})

// diagnose returns the reason shown by the first of texts to show one, and the
// words that showed it: the whole of the first text, or a line of a later one.
// Later lines win, since earlier ones may be errors that were got over.
func diagnose(texts ...string) (job.Reason, string) {
	for i, text := range texts {
		parts := []string{text}
		if i > 0 {
			parts = strings.Split(text, "\n")
		}
		for _, part := range slices.Backward(parts) {
			part = job.Clip(part, maxFault)
			for _, s := range signs() {
				if s.wording.MatchString(part) {
					return s.reason, part
				}
			}
		}
	}
	return "", ""
}

// resetTime reads when a quota resets, or returns nil if text does not say.
func resetTime(text string, now time.Time) *time.Time {
	if m := patterns().resetIn.FindStringSubmatch(text); m != nil {
		if wait, err := time.ParseDuration(m[1]); err == nil {
			return new(now.Add(wait).UTC())
		}
	}
	if m := patterns().resetAt.FindStringSubmatch(text); m != nil {
		day := m[1] + m[2]
		if day == "" {
			day = now.Format("Jan 2, 2006")
		}
		if at, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", day+" "+m[3], now.Location()); err == nil {
			return new(at.Add(time.Minute).UTC()) // the seconds were cut off
		}
	}
	return nil
}

// tidy makes a program's error fit to store and show: one short line, without
// links that could sign someone in.
func tidy(text string) string {
	text = job.Uncolored(strings.ToValidUTF8(job.Clip(text, maxFault), "?"))
	text = patterns().link.ReplaceAllString(text, "(link removed)")
	return job.Clip(strings.Join(strings.Fields(text), " "), 1000)
}
