package job

import (
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"subagy/internal/lazy"
)

var idsMade atomic.Uint64

// NewID returns an id of the form j-YYYYMMDD-HHMMSS-xxxx. Random endings would
// collide in a burst of dispatches. These differ within a second for nearby
// process ids and for the 257 that a process may need, and are then shuffled.
func NewID(now time.Time) string {
	const endings, perProcess, shuffle = 36 * 36 * 36 * 36, 257, 1_038_061 // the last shares no factor with the first
	n := (uint64(now.Unix())*104_729 + uint64(os.Getpid())*perProcess + idsMade.Add(1)) % endings
	return now.UTC().Format("j-20060102-150405-") + strconv.FormatUint(endings+n*shuffle%endings, 36)[1:]
}

var idPattern = lazy.Regexp(`^j-\d{8}-\d{6}-[a-z0-9]{4}$`)

// IsID reports whether s is a whole id.
func IsID(s string) bool { return idPattern().MatchString(s) }

// BranchPrefix starts the name of every job's branch.
const BranchPrefix = "agy/"

// IDs lists the jobs' ids.
func IDs(jobs []*Job) []string {
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.ID
	}
	return ids
}
