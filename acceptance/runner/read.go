package runner

import (
	"bufio"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	treeMark  = "${SUB_AGY_TREE}"
	hooksMark = "${SUB_AGY_HOOKS}"

	longestLine = 64 << 10
	largestFile = 4 << 20
)

// Read returns a record for each runner process, in the order they started.
// Call it once the command has ended and before the tree changes, since it
// looks there for where tests are declared. With more than 150,000 tests it
// returns nothing. wanted, if not nil, is for a run that was narrowed: to bound
// memory, the tests that it has no use for are left out after the first 5,000.
func (r *Recorder) Read(wanted func(Key) bool) []Record {
	var records []Record
	shared := newTally(r.tree)
	shared.wanted = wanted
	for _, folder := range r.folders() {
		record, ok := r.readStart(folder, shared)
		if !ok {
			continue
		}
		results := shared.results(&record)
		results.finish(adapters[record.Runner].read(results, folder))
		if !results.notUnderstood {
			records = append(records, record)
		}
	}
	if len(records) == 0 {
		records = readReports(shared, r.started)
	}
	if shared.tests > mostTests {
		return nil
	}
	return records
}

// folders lists the folder of each runner process, oldest first.
func (r *Recorder) folders() (folders []string) {
	entries, _ := os.ReadDir(r.Dir) // with no folder there are no records
	started := map[string]time.Time{}
	for _, entry := range entries {
		folder := filepath.Join(r.Dir, entry.Name())
		if info, err := os.Lstat(filepath.Join(folder, "start")); err == nil && entry.IsDir() {
			folders, started[folder] = append(folders, folder), info.ModTime()
		}
	}
	slices.SortStableFunc(folders, func(a, b string) int { return started[a].Compare(started[b]) })
	return folders
}

// perProcess lists variables that describe a process and not what it was asked to do.
var perProcess = []string{"_", "PWD", "OLDPWD", "SHLVL", "MAKEFLAGS", "MFLAGS", "MAKELEVEL", recordsVariable}

// readStart reads the files that every hook writes. "start" holds the runner,
// its folder, the length of argv, argv and the environment, each ended by a
// zero byte. "exit" holds the exit code.
func (r *Recorder) readStart(folder string, shared *tally) (record Record, ok bool) {
	fields := strings.Split(strings.TrimSuffix(readText(filepath.Join(folder, "start")), "\x00"), "\x00")
	if len(fields) < 4 || adapters[fields[0]].read == nil {
		return record, false
	}
	count, err := strconv.Atoi(fields[2])
	if err != nil || count < 1 || count > len(fields)-3 {
		return record, false
	}
	record = Record{Runner: fields[0], Dir: shared.relative(fields[1]), Exit: readExit(filepath.Join(folder, "exit"))}
	portable := strings.NewReplacer(r.hooks.Dir, hooksMark, shared.realTree, treeMark, r.tree, treeMark)
	for _, arg := range fields[3 : 3+count] {
		record.Argv = append(record.Argv, portable.Replace(arg))
	}
	for _, entry := range fields[3+count:] {
		name, value, _ := strings.Cut(entry, "=")
		if given, ok := r.given[name]; (!ok || given != value) && name != "" && !slices.Contains(perProcess, name) {
			record.Env = append(record.Env, portable.Replace(entry))
		}
	}
	return record, record.Dir != ""
}

func readExit(file string) int {
	code, err := strconv.Atoi(strings.TrimSpace(readText(file)))
	if err != nil {
		return -1
	}
	return code
}

// open opens a file that the command may have made, unless it is a link, a
// pipe or a device. What cannot be read is empty.
func open(name string) io.ReadCloser {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err == nil {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file
		}
		file.Close()
	}
	return io.NopCloser(strings.NewReader(""))
}

// readText returns the start of a file.
func readText(name string) string {
	file := open(name)
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, largestFile)) // what was read is all there is
	return string(text)
}

// lines yields a file's lines without their endings. A very long one comes in pieces.
func lines(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		file := open(name)
		defer file.Close()
		for reader := bufio.NewReaderSize(file, longestLine); ; {
			line, _, err := reader.ReadLine()
			if err != nil || !yield(string(line)) {
				return
			}
		}
	}
}
