package main

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

type samples []float64

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// inTurn gives each subject n turns, interleaved so that a slow spell hits all alike.
func inTurn(subjects []*subject, n int, turn func(s *subject, i int)) {
	for i := range n {
		for _, s := range subjects {
			turn(s, i)
		}
	}
}

// together runs all the subjects at once. It is for scenarios that mostly sleep.
func together(subjects []*subject, run func(*subject)) {
	var group sync.WaitGroup
	faults := make([]error, len(subjects))
	for i, s := range subjects {
		group.Go(func() { faults[i] = attempt(func() { run(s) }) })
	}
	group.Wait()
	check(errors.Join(faults...))
}

// lengths are those of a subject's jobs, one for each run. They are uneven, or a
// peer that polls would fall in step, and cover 2 to 4 s in equal strata, so
// that a few of them give that peer its true median. Each subject has its own order.
func (s *subject) lengths() []time.Duration {
	shortest := float64(s.size(2000, 100)) * float64(time.Millisecond)
	random := rand.New(rand.NewPCG(2, uint64(s.who)))
	var lengths []time.Duration
	for _, stratum := range random.Perm(s.runs) {
		lengths = append(lengths, time.Duration(shortest*(1+(float64(stratum)+random.Float64())/float64(s.runs))))
	}
	return lengths
}
