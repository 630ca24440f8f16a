package proc

import (
	"os"
	"slices"
)

var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
	"/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/dri", "/dev/dtracehelper",
}

// BaseRules let a command write devices and temporary folders. Nothing in
// protected becomes writable, so a temporary folder that holds one of those is left out.
func BaseRules(protected ...string) *Rules {
	rules := &Rules{Writable: slices.Clone(devices), Protected: protected}
	places := (&Rules{Writable: append(systemTemp(), os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"), Protected: protected}).resolved()
	for _, temp := range places.Writable {
		if !slices.ContainsFunc(places.Protected, func(p string) bool { return Within(p, temp) }) {
			rules.Writable = append(rules.Writable, temp)
		}
	}
	return rules
}
