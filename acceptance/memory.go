package acceptance

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/store"
)

// Bounds on what is remembered, for all projects together. The oldest goes first.
const (
	mostRemembered  = 300
	rememberedBytes = 64 << 20
	mostFlakes      = 500
	passLife        = time.Hour // of a check's pass on a base, as grounds for blaming a job
	flakeLife       = 30 * 24 * time.Hour
)

// memory keeps, in files that jobs share, how checks fared on a base and which
// tests flake. It only ever saves a run, so it treats every error as not knowing.
type memory struct{ dir, project string }

func newMemory(state store.Home, project string) memory {
	return memory{filepath.Join(string(state), "checks"), project}
}

// baseRun is how a check went on a base. On disk its tests follow it, one a line.
type baseRun struct {
	checkRun
	At     time.Time         `json:"at"`
	Terms  string            `json:"terms"` // see checktree.Tree.Terms
	Fault  environment.Fault `json:"fault"`
	Count  uint32            `json:"count,omitempty"`  // of its tests
	Broken []string          `json:"broken,omitempty"` // the first tests that failed
}

// baseFile is named for the last of commands and for those before it, which may build what it tests.
func (m memory) baseFile(base string, commands []environment.Command) string {
	return filepath.Join(m.dir, fmt.Sprintf("base-%x.json", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", m.project, base, commands))))
}

// base returns what is known of the last of commands. Its tests are read only if wanted.
func (m memory) base(base string, commands []environment.Command, withTests bool) (run baseRun, ok bool) {
	file, err := os.Open(m.baseFile(base, commands))
	if err != nil {
		return run, false
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	if err := decoder.Decode(&run); err != nil || !withTests {
		return run, err == nil
	}
	record := runner.Record{Tests: make([]runner.Test, 0, run.Count)}
	for decoder.More() {
		var test runner.Test
		if decoder.Decode(&test) != nil {
			return run, false
		}
		if n := len(record.Tests); n > 0 && record.Tests[n-1].File == test.File && suiteOf(record.Tests[n-1].Key) == suiteOf(test.Key) {
			last := record.Tests[n-1] // one copy of each will do
			test.Dir, test.Suite, test.File = last.Dir, last.Suite, last.File
		}
		record.Tests = append(record.Tests, test)
	}
	run.Records = []runner.Record{record}
	return run, true
}

func (m memory) putBase(base string, commands []environment.Command, run baseRun) {
	tests := testsOf(run.checkRun)
	for range tests {
		run.Count++
	}
	run.Records = nil // they hold the runner's environment
	m.write(m.baseFile(base, commands), func(encoder *json.Encoder) (err error) {
		err = encoder.Encode(run)
		for test := range tests {
			brief := *test
			brief.Message = ""
			err = cmp.Or(err, encoder.Encode(brief))
		}
		return err
	})
}

func (m memory) flakesFile() string {
	return filepath.Join(m.dir, fmt.Sprintf("flakes-%x.json", sha256.Sum256([]byte(m.project))))
}

// flakes holds when each test was last seen both to fail and to pass on a base.
type flakes map[string]time.Time

func flakeName(key runner.Key) string { return key.Dir + "\t" + nameOf(key) }

func (f flakes) has(key runner.Key) bool { return time.Since(f[flakeName(key)]) < flakeLife }

func (m memory) flakes() flakes {
	known := flakes{}
	text, _ := os.ReadFile(m.flakesFile())
	if json.Unmarshal(text, &known) != nil || known == nil {
		return flakes{}
	}
	return known
}

func (m memory) putFlake(key runner.Key) {
	known := m.flakes()
	known[flakeName(key)] = time.Now()
	names := slices.SortedFunc(maps.Keys(known), func(a, b string) int { return known[b].Compare(known[a]) })
	for _, name := range names[min(len(names), mostFlakes):] {
		delete(known, name)
	}
	m.write(m.flakesFile(), func(encoder *json.Encoder) error { return encoder.Encode(known) })
}

// write replaces a file as a whole, and makes room for it.
func (m memory) write(name string, encode func(*json.Encoder) error) {
	if os.MkdirAll(m.dir, 0o700) != nil {
		return
	}
	file, err := renameio.NewPendingFile(name, renameio.WithTempDir(m.dir), renameio.WithPermissions(0o600))
	if err != nil {
		return
	}
	defer file.Cleanup() //nolint:errcheck // prune takes what is left
	buffer := bufio.NewWriter(file)
	if encode(json.NewEncoder(buffer)) == nil && buffer.Flush() == nil && file.CloseAtomicallyReplace() == nil {
		m.prune()
	}
}

func (m memory) prune() {
	entries, _ := os.ReadDir(m.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, info := range files {
		if size += info.Size(); i >= mostRemembered || size > rememberedBytes {
			os.Remove(filepath.Join(m.dir, info.Name()))
		}
	}
}
