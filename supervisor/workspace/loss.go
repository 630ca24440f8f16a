package workspace

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/djherbis/times"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/worktree"
)

// Limits on the ignored files that are copied before an agent works in place.
const (
	ignoredFileLimit  = 256 << 10
	ignoredTotalLimit = 32 << 20
	ignoredCountLimit = 2000
)

// copyIgnored keeps a copy of each small ignored file, such as .env, which no
// snapshot holds. A copy that is left from an earlier round is of a lost file, and stays.
func (p *inPlace) copyIgnored(ctx context.Context) error {
	names, err := p.files.OwnIgnored(ctx, ignoredFileLimit, ignoredTotalLimit, ignoredCountLimit)
	for _, name := range names {
		if when, err := times.Lstat(filepath.Join(p.files.Dir, name)); err == nil && !p.intact[name] && when.ChangeTime().Before(p.savedAt) {
			continue // the agent made it
		}
		to := filepath.Join(p.folder.Ignored(), name)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return p.Home.Unusable(err)
		}
		_ = fsutil.CopyFile(filepath.Join(p.files.Dir, name), to) // one that we cannot read, the agent cannot either
	}
	return err
}

// findLoss returns the user's uncommitted work that the job's changes have undone, or nil.
func (p *inPlace) findLoss(ctx context.Context, changes []worktree.Change) (*job.Loss, error) {
	edits, err := p.lostEdits(ctx, changes)
	ignored := p.lostIgnored()
	if err != nil || len(edits)+len(ignored) == 0 {
		return nil, err
	}
	var commands []string
	root := job.ShellWord(p.files.Dir)
	if len(edits) > 0 {
		list := filepath.Join(string(p.folder), "lost-paths")
		if err := os.WriteFile(list, []byte(strings.Join(edits, "\x00")), 0o600); err != nil {
			return nil, err
		}
		commands = append(commands, fmt.Sprintf("git -C %s --git-dir=%s --work-tree=. --literal-pathspecs restore --source=%s --pathspec-from-file=%s --pathspec-file-nul",
			root, job.ShellWord(p.files.GitDir), p.Job.Work.Base, job.ShellWord(list)))
	}
	if len(ignored) > 0 {
		commands = append(commands, "cp -R "+job.ShellWord(p.folder.Ignored()+"/.")+" "+root)
	}
	return &job.Loss{Paths: append(edits, ignored...), Restore: strings.Join(commands, " && ")}, nil
}

// lostEdits names the files whose uncommitted edits the changes take back.
func (p *inPlace) lostEdits(ctx context.Context, changes []worktree.Change) (lost []string, err error) {
	if p.Spec.Origin == "" || len(changes) == 0 { // with nothing committed, to change a file is the job
		return nil, nil
	}
	edits, err := p.files.Changes(ctx, p.Spec.Origin, p.Job.Work.Base)
	if err != nil || len(edits) == 0 {
		return nil, err
	}
	committed, moved := map[string]worktree.Entry{}, map[string]bool{}
	for _, edit := range edits {
		committed[edit.Path] = edit.Old
	}
	for _, c := range changes {
		moved[c.New.ID] = !c.New.Absent()
	}
	text := func(e worktree.Entry) string {
		if !e.Regular() {
			return ""
		}
		blob, _ := p.files.Blob(ctx, e.ID) // we wrote it a moment ago
		return blob
	}
	head, _ := p.files.HeadCommit(ctx)
	for _, c := range changes {
		was, edited := committed[c.Path]
		if !edited || moved[c.Old.ID] || c.New != was && !undone(text(was), text(c.Old), text(c.New)) {
			continue
		}
		if now, _ := p.files.ObjectIDs(ctx, head+":"+c.Path); len(now) != 1 || now[0] != c.Old.ID { // unless it has been committed since
			lost = append(lost, c.Path)
		}
	}
	return lost, nil
}

// lostIgnored names the copies whose files are gone or replaced, and deletes the others.
func (p *inPlace) lostIgnored() (lost []string) {
	p.intact, p.savedAt = map[string]bool{}, time.Now()
	_ = filepath.WalkDir(p.folder.Ignored(), func(copied string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimPrefix(copied, p.folder.Ignored()+"/")
		before, _ := os.ReadFile(copied)
		info, err := os.Lstat(filepath.Join(p.files.Dir, name))
		gone := err != nil || !info.Mode().IsRegular()
		if !gone && info.Size() <= ignoredFileLimit && path.Ext(name) != ".log" && !bytes.Contains(before, []byte{0}) {
			now, _ := os.ReadFile(filepath.Join(p.files.Dir, name))
			gone = undone("", string(before), string(now))
		}
		if gone {
			lost = append(lost, name)
			return nil
		}
		p.intact[name] = true
		return os.Remove(copied)
	})
	return lost
}

// undone reports whether an edit added lines to the committed text, and none of them is left now.
func undone(committed, edited, now string) bool {
	lines := func(text string) map[string]bool {
		set := map[string]bool{}
		for line := range strings.Lines(text) {
			set[strings.TrimSpace(line)] = true
		}
		return set
	}
	old, left, added := lines(committed), lines(now), false
	for line := range lines(edited) {
		if line == "" || old[line] {
			continue
		}
		if added = true; left[line] {
			return false
		}
	}
	return added
}
