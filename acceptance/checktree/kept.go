package checktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"subagy/internal/environment"
	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// Bounds on what is kept between jobs.
const (
	longestUnused = 14 * 24 * time.Hour
	mostBytes     = 20 << 30 // for all projects together
)

// kept is what one project keeps between its jobs: its check trees and its spare node_modules.
type kept struct {
	trees string
	bytes int64
	used  time.Time
}

func sizeFile(trees string) string { return filepath.Join(environment.Kept(trees), "size") }

// allKept lists the projects under root as they were last measured, the most recently used first.
func allKept(root string) (all []kept) {
	projects, _ := os.ReadDir(root)
	for _, project := range projects {
		trees := filepath.Join(root, project.Name())
		if folder, err := os.Stat(environment.Kept(trees)); err == nil {
			text, _ := os.ReadFile(sizeFile(trees))
			bytes, _ := strconv.ParseInt(string(text), 10, 64)
			all = append(all, kept{trees, bytes, folder.ModTime()})
		}
	}
	slices.SortFunc(all, func(a, b kept) int { return b.used.Compare(a.used) })
	return all
}

// numbers lists the check trees that a project has.
func numbers(trees string) (found []int) {
	entries, _ := os.ReadDir(trees)
	for _, entry := range entries {
		if digits, ok := strings.CutPrefix(entry.Name(), treePrefix); ok {
			if number, err := strconv.Atoi(digits); err == nil {
				found = append(found, number)
			}
		}
	}
	return found
}

// Measure notes how much a project keeps, and that it is in use. trees is the folder for its trees.
func Measure(trees string) {
	bytes := stamp.Size(environment.Kept(trees))
	for _, number := range numbers(trees) {
		bytes += stamp.Size(placeOf(trees, number).parent)
	}
	if os.WriteFile(sizeFile(trees), strconv.AppendInt(nil, bytes, 10), 0o600) == nil { // or else it keeps nothing
		_ = os.Chtimes(environment.Kept(trees), time.Time{}, time.Now())
	}
}

// Size returns the bytes that all projects under root keep between jobs, as last measured. It walks no tree.
func Size(root string) (bytes int64) {
	for _, project := range allKept(root) {
		bytes += project.bytes
	}
	return bytes
}

// Reclaim discards what the projects under root keep, if it has long gone
// unused or does not fit beside that of projects used since.
func Reclaim(root string, now time.Time) {
	var total int64
	for _, project := range allKept(root) {
		if total+project.bytes <= mostBytes && now.Sub(project.used) <= longestUnused {
			total += project.bytes
		} else {
			_, _ = Discard(project.trees) // the end of the next job tries again
		}
	}
}

// Discard removes what a project keeps between jobs, so that its next checks
// start from nothing. It leaves a tree that is in use, and then reports false.
func Discard(trees string) (all bool, err error) {
	if !fsutil.Exists(environment.Kept(trees)) {
		return true, nil
	}
	l, all := lineOf(trees, 0), true
	for _, number := range numbers(trees) {
		var got *lease
		err = errors.Join(err, l.guarded(func() (err error) {
			if !proc.Held(l.path(number, "lock")) {
				got, err = l.take(number, holder{Idle: true})
			}
			return err
		}))
		if got == nil {
			all = false
			continue
		}
		if got.killed != nil {
			proc.EndLeftovers(got.killed.Owner)
		}
		err = errors.Join(err, placeOf(trees, number).remove())
		got.release()
	}
	err = errors.Join(err, environment.DiscardSpare(trees))
	if all && err == nil {
		// These stay if anything is in them, as when a job has just joined the line.
		for _, path := range []string{sizeFile(trees), l.dir, environment.Kept(trees), trees} {
			os.Remove(path)
		}
	}
	return all, err
}
