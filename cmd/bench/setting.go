package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// describe says what the figures were measured on, and with.
func (b *bench) describe() string {
	defer b.clear()
	s := b.emptySubject(ours)
	version := func(program string) string { return s.exec(program, "--version").text() }
	versions := []string{version(b.bin), runtime.Version(), version(b.git)}
	if b.pueue != "" {
		versions = append(versions, version(filepath.Join(b.pueue, "pueue")))
	}
	if b.baseline != "" {
		versions = append(versions, "the baseline `"+b.baseline+"`")
	}
	if b.peer != "" {
		versions = append(versions, "the peer `"+filepath.Base(b.peer)+"`")
	}
	load, _, _ := strings.Cut(string(must(os.ReadFile("/proc/loadavg"))), " ")
	text := fmt.Sprintf("Measured on %d cores (%s) with %.0f GB of memory, Linux %s, at a load of %s, with %s. "+
		"The sandbox is on. Small is %d files and large %s. Figures are medians of up to %d samples, or %d for slow ones.",
		runtime.NumCPU(), field("/proc/cpuinfo", "model name"), megabytes("/proc/meminfo", "MemTotal")/1000,
		strings.TrimSpace(string(must(os.ReadFile("/proc/sys/kernel/osrelease")))), load, strings.Join(versions, ", "),
		small, count(b.large()), b.fastRuns(), b.runs)
	if b.quick {
		text += "\n\n**This was a `--quick` run: sizes are tiny, and the figures mean little.**"
	}
	return text
}
