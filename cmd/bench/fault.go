package main

import "fmt"

// A fault unwinds a scenario as t.Fatal does a test, so that a scenario reads
// as the steps that it times.
type fault struct{ error }

func check(err error) {
	if err != nil {
		panic(fault{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func failf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

// attempt calls f, and returns the fault that stopped it, if any.
func attempt(f func()) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case fault:
			err = caught.error
		default:
			panic(caught)
		}
	}()
	f()
	return nil
}
