package proc

import (
	"slices"
	"testing"
	"time"
)

func TestDescendantsAreFoundWithoutReadingTheirMarks(t *testing.T) {
	const ours, theirs = mark(7), mark(8)
	at := func(minutes int) time.Time { return time.Unix(1e9, 0).Add(time.Duration(minutes) * time.Minute) }
	dir := t.TempDir()
	writeRecord(dir, process{pid: 100, started: at(0), mark: ours})
	writeRecord(dir, process{pid: 200, started: at(0), mark: theirs})
	strangers := []process{{50, 1, 50, at(-5), 0}, {200, 60, 200, at(0), 0}, {201, 200, 200, at(1), theirs}}

	for name, c := range map[string]struct {
		table []process
		want  []int
	}{
		"the command and its children":    {[]process{{102, 101, 102, at(2), 0}, {101, 100, 100, at(1), 0}, {100, 1, 100, at(0), 0}}, []int{102, 101, 100}},
		"orphans in its session":          {[]process{{101, 1, 100, at(1), 0}, {102, 1, 100, at(600), 0}}, []int{101, 102}},
		"a daemon that shows the mark":    {[]process{{101, 1, 101, at(1), ours}, {102, 1, 101, at(2), 0}}, []int{101, 102}},
		"not a stranger who has its id":   {[]process{{100, 1, 100, at(9), 0}, {101, 100, 100, at(10), 0}}, nil},
		"nor that one's orphans, days on": {[]process{{101, 1, 100, at(3000), 0}}, nil},
	} {
		var got []int
		for _, p := range descendants(slices.Concat(c.table, strangers), readRecords(dir, ours.is), ours.is) {
			got = append(got, p.pid)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: found %v", name, got)
		}
	}
	if removeRecord(dir, ours); len(readRecords(dir, func(mark) bool { return true })) != 1 {
		t.Error("the record is still there")
	}
}
