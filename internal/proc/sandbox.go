package proc

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Rules confine a command. Everything not named is readable and not writable.
// Where one path lies inside another, the inner one decides, and for the same
// path a denial wins. The names in a folder can always be listed.
//
// Methods that return Rules return a copy, and leave nil, which is no sandbox, nil.
type Rules struct {
	Writable   []string // and readable
	Readable   []string // even inside an Unreadable folder
	Protected  []string // not writable, even inside a Writable folder
	Unreadable []string // neither readable nor writable
	Touchable  []string // not writable, but the times of files there may be set

	// Sealed is Protected, for paths in a folder that must still take new files.
	// On Linux that costs the command a little time for each file that it writes.
	Sealed []string
}

func (r *Rules) changed(change func(*Rules)) *Rules {
	if r == nil {
		return nil
	}
	next := *r
	change(&next)
	return &next
}

// Writing can also write paths.
func (r *Rules) Writing(paths ...string) *Rules {
	return r.changed(func(r *Rules) { r.Writable = slices.Concat(r.Writable, paths) })
}

// Reading can also read paths, but for what is hidden there.
func (r *Rules) Reading(paths ...string) *Rules {
	return r.changed(func(r *Rules) { r.Readable = slices.Concat(r.Readable, paths) })
}

// Unhiding can read paths even if they were hidden, but for what is hidden inside them.
func (r *Rules) Unhiding(paths ...string) *Rules {
	return r.Reading(paths...).changed(func(r *Rules) {
		shown := (&Rules{Readable: paths}).resolved().Readable
		r.Unreadable = slices.DeleteFunc(slices.Clone(r.Unreadable), func(hidden string) bool {
			return slices.Contains(paths, hidden) || len(shown) > 0 && syscall.Access(hidden, 0) == nil && slices.Contains(shown, RealPath(hidden))
		})
	})
}

// Sealing also cannot write, make, replace or remove paths.
func (r *Rules) Sealing(paths ...string) *Rules {
	return r.changed(func(r *Rules) { r.Sealed = slices.Concat(r.Sealed, paths) })
}

// Hiding also cannot read paths, but for what is readable or writable inside them.
func (r *Rules) Hiding(paths ...string) *Rules {
	return r.changed(func(r *Rules) { r.Unreadable = slices.Concat(r.Unreadable, paths) })
}

// UnhidingAllIn can read paths even if they were hidden, and all that was hidden inside them.
func (r *Rules) UnhidingAllIn(paths ...string) *Rules {
	return r.Reading(paths...).changed(func(r *Rules) {
		r.Unreadable = slices.DeleteFunc(slices.Clone(r.Unreadable), func(hidden string) bool { return innermost(hidden, paths) >= 0 })
	})
}

// Unprotecting can write paths even if they were protected or hidden.
func (r *Rules) Unprotecting(paths ...string) *Rules {
	return r.Writing(paths...).changed(func(r *Rules) {
		opened := func(path string) bool { return slices.Contains(paths, path) }
		r.Protected = slices.DeleteFunc(slices.Clone(r.Protected), opened)
		r.Unreadable = slices.DeleteFunc(slices.Clone(r.Unreadable), opened)
	})
}

// CanRead reports whether a command may read path. With no sandbox it may.
func (r *Rules) CanRead(path string) bool { return r == nil || r.resolved().reads(RealPath(path)) }

func (r *Rules) reads(path string) bool {
	closed := innermost(path, r.Unreadable)
	return closed < 0 || max(innermost(path, r.Readable), innermost(path, r.Writable)) > closed
}

func (r *Rules) writes(path string) bool {
	return innermost(path, r.Writable) > max(innermost(path, r.Protected), innermost(path, r.Sealed), innermost(path, r.Unreadable))
}

func (r *Rules) seals(path string) bool { return innermost(path, r.Sealed) >= 0 && !r.writes(path) }

// innermost returns the length of the longest of dirs that path is within, or -1.
func innermost(path string, dirs []string) int {
	longest := -1
	for _, dir := range dirs {
		if dir != "" && Within(path, dir) {
			longest = max(longest, len(dir))
		}
	}
	return longest
}

// Grants reports whether path is itself among the writable paths. A nil r grants all.
func (r *Rules) Grants(path string) bool {
	real, _ := filepath.EvalSymlinks(path)
	return r == nil || slices.Contains(r.Writable, real)
}

// resolved follows symlinks, as the kernel will, and drops what does not exist.
// A protected path stays even then, since making it would be a write.
func (r *Rules) resolved() *Rules {
	known := realPaths{}
	resolve := func(paths []string, keepAbsent bool) (real []string) {
		for _, path := range paths {
			if found := known.of(path); filepath.IsAbs(path) && (keepAbsent || found.exists) {
				real = append(real, found.path)
			}
		}
		slices.Sort(real)
		return slices.Compact(real)
	}
	sealed := resolve(r.Sealed, true)
	for _, path := range r.Sealed { // a link is sealed too, and not only what it leads to
		if link := filepath.Join(known.of(filepath.Dir(path)).path, filepath.Base(path)); !slices.Contains(sealed, link) {
			sealed = append(sealed, link)
		}
	}
	return &Rules{
		Writable: resolve(r.Writable, false), Readable: resolve(r.Readable, false), Protected: resolve(r.Protected, true),
		Unreadable: resolve(r.Unreadable, false), Touchable: resolve(r.Touchable, false), Sealed: sealed,
	}
}

// InHostSandbox reports whether we run inside Codex's sandbox, where every
// process ends with the command that started it and others cannot be seen.
func InHostSandbox() bool {
	if os.Getenv("CODEX_SANDBOX") != "" { // set on macOS only
		return true
	}
	init, _ := os.ReadFile("/proc/1/comm")
	return string(init) == "codex\n"
}
