// Command agy is the stand-in for Google's agy that tests and benchmarks use.
package main

import (
	"os"

	"subagy/internal/standin"
)

func main() { os.Exit(standin.Main()) }
