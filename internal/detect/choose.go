package detect

import (
	"slices"

	"subagy/internal/job"
)

// Trial is how some commands went, one after another in a clean tree.
type Trial struct {
	Last job.Check // the first that failed, or else the last
	Hint string    // for a failure

	Counted        bool // the last one's test runner was understood
	Passed, Failed int  // tests
	Rewrote        bool // tracked files were changed
}

// works reports whether the commands passed, and not by running nothing.
func (t Trial) works() bool { return t.Last.Passed && (!t.Counted || t.Passed > 0) }

// Try runs checks in a clean tree that setup has readied.
type Try func(setup, checks []string) (Trial, error)

// Choice is the settings that were found to work.
type Choice struct {
	Setup, Checks []string
	Kept          []Trial // of the checks; one may have failed in a few tests
	Dropped       []Trial // of what was left out
}

// Choose tries what the parts propose, and keeps what works. It installs only
// what the checkout lacks, unless the tests work no other way.
func Choose(parts []Part, try Try) (c Choice, err error) {
	var setup []string
	for _, part := range parts {
		if !part.Installed {
			setup = append(setup, part.Install...)
		}
	}
	for _, part := range parts {
		checks, trial, err := chooseTests(part, setup, try)
		if err == nil && checks == nil && part.Installed && len(part.Tests) > 0 && len(part.Install) > 0 {
			more := slices.Concat(setup, part.Install)
			var again Trial
			if checks, again, err = chooseTests(part, more, try); checks != nil {
				setup, trial = more, again
			}
		}
		switch {
		case err != nil:
			return c, err
		case checks != nil:
			c.Checks, c.Kept = append(c.Checks, checks...), append(c.Kept, trial)
		case len(part.Tests) > 0:
			c.Dropped = append(c.Dropped, trial)
		}
	}
	tests := len(c.Checks)
	for _, part := range parts {
		others := part.Others
		if len(part.Tests) == 0 { // then that it builds is the best that can be checked
			others = slices.Concat(part.Build, others)
		} else if tests == 0 {
			continue
		}
		for _, check := range others {
			trial, err := try(setup, []string{check})
			if err != nil {
				return c, err
			}
			if trial.Last.Passed && trial.Rewrote {
				trial.Hint = "It changes tracked files, so it would mend what it should report."
			}
			if trial.Last.Passed && !trial.Rewrote {
				c.Checks, c.Kept = append(c.Checks, check), append(c.Kept, trial)
			} else {
				c.Dropped = append(c.Dropped, trial)
			}
		}
	}
	if len(c.Checks) > 0 {
		c.Setup = setup
	}
	return c, nil
}

// chooseTests returns the first way to run a part's tests that works. Failing
// that, it takes one in which most pass, since old failures blame no job. With
// no checks, the trial is that of the likeliest way.
func chooseTests(part Part, setup []string, try Try) (checks []string, chosen Trial, err error) {
	for i, test := range part.Tests {
		ways := [][]string{{test}}
		if len(part.Build) > 0 {
			ways = append(ways, append(slices.Clone(part.Build), test))
		}
		for j, way := range ways {
			trial, err := try(setup, way)
			switch {
			case err != nil:
				return nil, trial, err
			case slices.Contains(setup, trial.Last.Command): // which no other way can get past
				return nil, trial, nil
			case trial.works() && (checks == nil || !trial.Counted && j > 0 || 2*trial.Passed >= chosen.Passed):
				return way, trial, nil
			case trial.Failed > 0 && trial.Passed > 4*trial.Failed && (checks == nil || trial.Passed > chosen.Passed):
				checks, chosen = way, trial
			case i+j == 0:
				if chosen = trial; trial.Last.Passed {
					chosen.Hint = "It ran no test."
				}
			}
		}
	}
	return checks, chosen, nil
}
