package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/store"
)

// remember brings a seat that has one job on record to n, by copying that job.
func (s *seat) remember(t task, n int) {
	defer s.flush()
	if _, err := os.Stat(filepath.Join(s.repo, ".subagy", "jobs", t.id)); err == nil {
		s.copyFolder(t.id, n-1)
		return
	}
	jobs := must(store.Open(store.Home(filepath.Join(s.home, ".local", "state", "sub-agy"))))
	defer jobs.Close()
	must(jobs.Job(t.id))
	check(jobs.Replicate(t.id, n-1))
}

// copyFolder serves a peer that keeps a folder for each job in the project.
func (s *seat) copyFolder(id string, copies int) {
	for _, name := range []string{"meta.json", "result.json"} {
		text := string(must(os.ReadFile(filepath.Join(s.repo, ".subagy", "jobs", id, name))))
		for i := range copies {
			twin := fmt.Sprintf("j-20200101-000000-%04x", i)
			s.write(filepath.Join("project", ".subagy", "jobs", twin, name), strings.ReplaceAll(text, id, twin))
		}
	}
}
