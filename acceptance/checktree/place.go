package checktree

import (
	"bufio"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"subagy/internal/environment"
	"subagy/internal/fsutil"
)

const (
	treePrefix  = "check-"
	overlayName = "env" // the tree's environment.Tree.Overlay, in its private folder
)

func lineOf(trees string, size int) line {
	return line{filepath.Join(environment.Kept(trees), "line"), size}
}

// place is where one of a project's check trees is kept.
type place struct {
	parent  string // holds the tree, and what tools look for beside it
	private string // holds its git folder and its state
}

func placeOf(trees string, number int) place {
	name := treePrefix + strconv.Itoa(number)
	return place{filepath.Join(trees, name), filepath.Join(environment.Kept(trees), name)}
}

func (p place) remove() error {
	return errors.Join(fsutil.RemoveAll(p.private), fsutil.RemoveAll(p.parent))
}

// state is what a tree holds. The zero state makes the next turn start from nothing.
type state struct {
	Layout       string // what its git folder was made for
	First        string // the first commit that it held
	Commit       string // the one whose files it holds
	Installation installation
}

func (p place) statePath() string { return filepath.Join(p.private, "state") }

// takeState removes the state from the disk, so that a holder that is killed leaves none.
func (p place) takeState() (s state) {
	file, err := os.Open(p.statePath())
	if err != nil {
		return state{}
	}
	defer file.Close()
	if os.Remove(p.statePath()) != nil || gob.NewDecoder(bufio.NewReader(file)).Decode(&s) != nil {
		return state{}
	}
	return s
}

// putState may fail, as on a full disk. The next turn then cannot decode it.
func (p place) putState(s *state) {
	if file, err := os.Create(p.statePath()); err == nil {
		_ = gob.NewEncoder(file).Encode(s)
		file.Close()
	}
}
