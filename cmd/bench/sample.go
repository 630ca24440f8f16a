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

// inTurn gives each seat n turns, interleaved so that a slow spell hits all alike.
func inTurn(seats []*seat, n int, turn func(s *seat, i int)) {
	for i := range n {
		for _, s := range seats {
			turn(s, i)
		}
	}
}

// together plays all the seats at once. It is for scenarios that mostly sleep.
func together(seats []*seat, play func(*seat)) {
	var group sync.WaitGroup
	faults := make([]error, len(seats))
	for i, s := range seats {
		group.Go(func() { faults[i] = attempt(func() { play(s) }) })
	}
	group.Wait()
	check(errors.Join(faults...))
}

// lengths are those of a seat's jobs, one for each run. They are uneven, or a
// peer that polls would fall in step, and cover 2 to 4 s in equal strata, so
// that a few of them give that peer its true median. Each seat has its own order.
func (s *seat) lengths() []time.Duration {
	shortest := float64(s.size(2000, 100)) * float64(time.Millisecond)
	random := rand.New(rand.NewPCG(2, uint64(s.who)))
	var lengths []time.Duration
	for _, stratum := range random.Perm(s.runs) {
		lengths = append(lengths, time.Duration(shortest*(1+(float64(stratum)+random.Float64())/float64(s.runs))))
	}
	return lengths
}
