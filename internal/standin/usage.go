package standin

import (
	"fmt"
	"os"
	"time"
)

// printUsage answers /usage, and returns the exit code.
func printUsage(opts *options) int {
	mode := knob("usage")
	switch mode {
	case "signed_out":
		return signedOut(opts)
	case "api_key":
		fmt.Fprintln(os.Stderr, "error: /usage is not available when using an API key")
		return 2
	case "hang":
		time.Sleep(forEver)
	}
	r := result{Status: "SUCCESS"}
	var groups []object
	for _, group := range []string{"Gemini Models", "Claude and GPT models"} {
		var buckets []object
		bucket := func(name, window string, percent int, wait time.Duration, inWords string) {
			at := time.Now().Add(wait).UTC().Format(time.RFC3339)
			r.Response += fmt.Sprintf("%s\t%s\t%d%%\t%s\n", group, name, percent, at)
			buckets = append(buckets, object{
				"name": name, "window": window, "remaining_fraction": float64(percent) / 100, "reset_time": at,
				"description": "You have used some of your limit, it will fully refresh in " + inWords + ".",
			})
		}
		bucket("Weekly Limit Remaining", "weekly", 90, 50*time.Hour, "2 days, 2 hours")
		bucket("Five Hour Limit Remaining", "5h", 75, 150*time.Minute, "2 hours, 30 minutes")
		groups = append(groups, object{"name": group, "buckets": buckets})
	}
	if mode != "text" {
		r.Command = object{"name": "usage", "data": object{"groups": groups}}
	}
	opts.printResult(r)
	return 0
}

func signedOut(opts *options) int {
	const problem = "authentication failed or timed out"
	fmt.Fprintln(os.Stderr, "Error: authentication required. Run 'agy' to log in, then retry.\nerror:", problem)
	opts.printResult(result{Status: "ERROR", Error: problem})
	return 1
}
