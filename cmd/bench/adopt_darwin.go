package main

import "errors"

func adoptOrphans() error {
	return errors.New("the benchmark needs Linux, to follow detached processes")
}
