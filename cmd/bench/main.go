// Command bench times every wait through the command line, with a stand-in
// agent, beside any peers that it is given, and prints markdown tables. Run it
// from inside the repository, on Linux. It exits 1 if a scenario breaks; a goal
// that is not met is only shown.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

type options struct {
	bin, peer, peerHook, pueue string
	baseline, replay           string
	only                       *regexp.Regexp
	runs                       int
	quick, list                bool
}

// A scenario adds rows to the report. It stops at the first fault, through check.
type scenario struct {
	name string
	run  func(*bench)
}

func main() {
	var o options
	flag.StringVar(&o.bin, "bin", "", "time the sub-agy at `PATH` instead of building ./cmd/sub-agy")
	flag.StringVar(&o.peer, "peer", "", "also time the program at `PATH`, which has our interface; its folder is put on its PATH")
	flag.StringVar(&o.peerHook, "peer-hook", "", "the `PATH` of the peer's Stop hook, a bash script")
	flag.StringVar(&o.pueue, "pueue", "", "also time the pueue and pueued in `DIR`")
	flag.StringVar(&o.baseline, "baseline", "", "also time the sub-agy of this repository's `COMMIT`")
	flag.StringVar(&o.replay, "replay", "", "also time verdicts on real fixes in the clones in `DIR`, which are reset; see docs/performance.md")
	flag.Func("only", "run only the scenarios that match `REGEXP`", func(text string) (err error) {
		o.only, err = regexp.Compile(text)
		return err
	})
	flag.IntVar(&o.runs, "runs", 0, "take `N` samples of slow things and four times as many of fast ones (default 5, or 1 with --quick)")
	flag.BoolVar(&o.quick, "quick", false, "use tiny sizes, only to see that every scenario works")
	flag.BoolVar(&o.list, "list", false, "name the scenarios and stop")
	flag.Parse()

	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	chosen := slices.DeleteFunc(slices.Concat(headline, verdicts, wide, traced), func(s scenario) bool {
		return o.only != nil && !o.only.MatchString(s.name)
	})
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; see --help", flag.Arg(0))
	case len(chosen) == 0:
		return errors.New("--only matches no scenario; --list names them")
	case o.runs < 0:
		return errors.New("--runs must be 1 or more")
	case o.peerHook != "" && o.peer == "":
		return errors.New("--peer-hook needs --peer")
	case o.list:
		for _, s := range chosen {
			fmt.Println(s.name)
		}
		return nil
	case o.quick:
		o.runs = cmp.Or(o.runs, 1)
	default:
		o.runs = cmp.Or(o.runs, 5)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	b := &bench{options: o, ctx: ctx}
	defer b.close()
	if err := attempt(b.open); err != nil {
		return err
	}
	var faults []error
	for _, s := range chosen {
		began := time.Now()
		if err := b.run(s); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", s.name, err))
		}
		fmt.Fprintf(os.Stderr, "%-16s %5.1f s\n", s.name, time.Since(began).Seconds())
		if ctx.Err() != nil {
			break
		}
	}
	b.report.print(os.Stdout)
	return errors.Join(faults...)
}
