package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// mostRefusals is how many files git may reject before the fault is taken to be a general one.
const mostRefusals = 20

// stage brings our index up to the work in found.
func (t *Tree) stage(ctx context.Context, found *status) (Saved, error) {
	base, err := t.baseline()
	if err != nil {
		return Saved{}, err
	}
	touched, nested := len(base.Touched), len(base.Nested)
	work := t.sort(found, base)
	for opened := NewPathSet(nil); ; {
		closed := slices.DeleteFunc(work.nested, func(dir string) bool { return opened[dir] })
		if len(closed) == 0 {
			break
		}
		for _, dir := range closed {
			opened[dir] = true
		}
		base.Nested = append(base.Nested, closed...)
		if found, err = t.open(ctx, closed); err != nil {
			return Saved{}, err
		}
		work = t.sort(found, base)
	}

	t.leaveSecrets(work)
	if err := t.unstage(ctx, work.remove); err != nil {
		return Saved{}, err
	}
	if err := t.add(ctx, work, work.add); err != nil {
		return Saved{}, err
	}
	for _, name := range work.add {
		delete(base.Touched, name) // from now on it is the job's
	}
	if (len(base.Touched) != touched || len(base.Nested) != nested) && t.Ready() {
		err = t.putBaseline(base)
	}
	old := NewPathSet(base.Ignored)
	return Saved{LeftOut: work.leftOut, ignored: slices.DeleteFunc(found.ignored, old.Covers)}, err
}

func (t *Tree) unstage(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return t.confinedRead("update-index", "--force-remove", "-z", "--stdin").paths(names).run(ctx)
}

// add stages names, and leaves out those that git will not take. One such
// file, which a filter or an encoding rejects, fails the whole call; so a
// failed call is made again in halves.
func (t *Tree) add(ctx context.Context, work *edits, names []string) error {
	if len(names) == 0 {
		return nil
	}
	update := t.confinedWrite("update-index", "--add", "--replace", "-z", "--stdin").paths(names)
	err := update.run(ctx)
	refusal, refused := errors.AsType[*gitError](err)
	switch {
	case err == nil && update.warned:
		return t.findRefusedNames(ctx, work, names)
	case err == nil:
		return nil
	case !refused || work.refusals >= mostRefusals:
		return err
	case len(names) > 1:
		if err := t.add(ctx, work, names[:len(names)/2]); err != nil {
			return err
		}
		return t.add(ctx, work, names[len(names)/2:])
	}
	// If git cannot store anything new, as on a full disk, the file is not at fault.
	if t.confinedWrite("hash-object", "-w", "--stdin").input(t.Private).run(ctx) != nil {
		return err
	}
	work.refusals++
	work.leave(names[0], refusal.Stderr[strings.LastIndexByte(refusal.Stderr, '\n')+1:])
	return nil
}

// findRefusedNames learns which of the names just staged git passed over with a
// warning, by having it list the others. That is not done at first, since
// listing makes git sync each new file to disk by itself.
func (t *Tree) findRefusedNames(ctx context.Context, work *edits, names []string) error {
	added, err := t.confinedWrite("update-index", "--verbose", "--add", "--replace", "-z", "--stdin").paths(names).text(ctx)
	added += "\n"
	for _, name := range names {
		var ok bool
		if added, ok = strings.CutPrefix(added, "add '"+name+"'\n"); !ok {
			work.leave(name, "git refuses the name")
		}
	}
	return err
}

// open makes git list the files of nested repositories, which it would record
// as bare links or refuse. An index entry beneath each one does that; since no
// such file exists, it is then removed like any deleted file.
func (t *Tree) open(ctx context.Context, dirs []string) (*status, error) {
	empty, err := t.git("hash-object", "--stdin").text(ctx)
	if err != nil {
		return nil, err
	}
	var entries []string
	for _, dir := range dirs {
		entries = append(entries, fmt.Sprintf("100644 %s\t%s.sub-agy-placeholder", empty, dir))
	}
	if err := t.confinedWrite("update-index", "-z", "--index-info").paths(entries).run(ctx); err != nil {
		return nil, err
	}
	return t.status(ctx)
}
