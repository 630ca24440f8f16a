package supervisor

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// borrowScratch names a scratch folder for this process, as a supervisor has.
func (s *Service) borrowScratch() (owner string, release func(), err error) {
	owner = proc.NewToken()
	alive, err := proc.Acquire(s.Home.Alive(owner))
	if err != nil {
		return "", nil, s.Home.Unusable(err)
	}
	return owner, func() {
		_ = fsutil.RemoveAll(s.Home.Scratch(owner)) // SweepScratch gets what stays
		alive.Release()
	}, nil
}

// SweepScratch removes the scratch folders of processes that were killed,
// and the marks of host sessions that are long over.
func (s *Service) SweepScratch() {
	entries, _ := os.ReadDir(s.Home.Scratch(""))
	for _, entry := range entries {
		if !proc.Held(s.Home.Alive(entry.Name())) {
			_ = fsutil.RemoveAll(s.Home.Scratch(entry.Name())) // the next sweep tries again
		}
	}
	marks, _ := os.ReadDir(filepath.Dir(s.Home.Lock("", told)))
	for _, mark := range marks {
		session, isMark := strings.CutSuffix(mark.Name(), "."+told)
		if !isMark {
			continue
		}
		if info, err := mark.Info(); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			os.Remove(s.Home.Lock(session, told))
		}
	}
}
