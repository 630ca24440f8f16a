package plugins

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Hosts names the programs that have a plugin.
var Hosts = []string{"claude", "codex", "kimi"}

// Status is how the plugin stands in one host.
type Status struct {
	Host      string   `json:"host"`
	Found     bool     `json:"found"` // the host's program is on PATH
	Installed bool     `json:"installed"`
	Current   bool     `json:"current"`              // its files are the ones in this program
	Path      string   `json:"path,omitempty"`       // where the host reads them
	AllowRule *bool    `json:"allow_rule,omitempty"` // Codex only
	Notes     []string `json:"notes"`
	Error     string   `json:"error,omitempty"`
}

// host is one program's way of keeping plugins.
type host interface {
	// location is the folder that the host reads our plugin from, or "".
	location(ctx context.Context) (string, error)
	// add registers the marketplace in dir, in place of any other copy of ours.
	add(ctx context.Context, dir string) error
	// remove undoes add, and does nothing if there is nothing to undo.
	remove(ctx context.Context) error
}

// Installer sets plugins up for the current user. Its methods take one of
// Hosts, and report trouble in the Status so that the other hosts go ahead.
type Installer struct {
	// Confirm shows the explanation of Codex's allow rule, and asks for consent.
	Confirm func(explanation string) bool

	data  string
	hosts map[string]host
	rule  rule
}

// NewInstaller finds the user's folders.
func NewInstaller() (*Installer, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	folder := func(variable, fallback string) string {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(home, fallback)
	}
	codexHome := folder("CODEX_HOME", ".codex")
	return &Installer{
		data: filepath.Join(folder("XDG_DATA_HOME", ".local/share"), "sub-agy"),
		hosts: map[string]host{
			"claude": claude{program{"claude", home}},
			"codex":  codex{program{"codex", home}, codexHome},
			"kimi":   kimi{filepath.Join(folder("KIMI_CODE_HOME", ".kimi-code"), "plugins/installed.json")},
		},
		rule: rule(filepath.Join(codexHome, "rules/subagy.rules")),
	}, nil
}

// Found reports whether a host's program is on PATH.
func Found(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

// Status looks, and changes nothing.
func (in *Installer) Status(ctx context.Context, name string) Status {
	s := Status{Host: name, Found: Found(name), Notes: []string{}}
	if name == "codex" {
		s.AllowRule = new(in.rule.present())
	}
	if !s.Found {
		return s
	}
	dir, err := in.hosts[name].location(ctx)
	s.Path, s.Installed = dir, dir != ""
	// Kimi Code keeps the whole repository when it installs from there.
	s.Current = s.Installed && (matches(name, dir) || matches(name, filepath.Join(dir, "plugins/hosts", name)))
	return s.failed(err)
}

// Install gives the host this program's plugin. It is safe to repeat.
func (in *Installer) Install(ctx context.Context, name string) Status {
	if !Found(name) {
		return in.Status(ctx, name).failed(fmt.Errorf("%s is not on PATH", name))
	}
	notes, err := in.install(ctx, name)
	s := in.Status(ctx, name)
	s.Notes = append(s.Notes, notes...)
	return s.failed(err)
}

func (in *Installer) install(ctx context.Context, name string) (notes []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(unpack(name, in.market(name)), in.link(self)); err != nil {
		return nil, err
	}
	if err := in.hosts[name].add(ctx, in.market(name)); err != nil {
		return nil, err
	}
	notes = []string{"Start a new session to load the plugin."}
	if !onPath(self) {
		notes = append(notes, fmt.Sprintf("The plugin runs `sub-agy` by name, and that is not this program. Put %s first on PATH.", filepath.Dir(self)))
	}
	if name != "codex" {
		return notes, nil
	}
	note, err := in.rule.offer(in.Confirm)
	return append(notes, trustNote, note), err
}

// Uninstall undoes Install. Jobs and their work stay.
func (in *Installer) Uninstall(ctx context.Context, name string) Status {
	err := in.uninstall(ctx, name)
	return in.Status(ctx, name).failed(err)
}

func (in *Installer) uninstall(ctx context.Context, name string) error {
	if name == "codex" {
		if err := in.rule.remove(); err != nil {
			return err
		}
	}
	if Found(name) || name == "kimi" { // its list is a file that we edit ourselves
		if err := in.hosts[name].remove(ctx); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(in.market(name)); err != nil {
		return err
	}
	if os.Remove(filepath.Join(in.data, "plugins")) == nil { // no other host has the plugin
		for _, rest := range []string{"bin/sub-agy", "bin", "."} {
			os.Remove(filepath.Join(in.data, rest))
		}
	}
	return nil
}

func (in *Installer) market(name string) string { return filepath.Join(in.data, "plugins", name) }

// link leaves a link to this program where the hook's launcher looks for one.
func (in *Installer) link(self string) error {
	link := filepath.Join(in.data, "bin/sub-agy")
	if sameFile(link, self) {
		return nil
	}
	os.Remove(link)
	return errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(self, link))
}

func (s Status) failed(err error) Status {
	if err != nil {
		s.Error = err.Error()
	}
	return s
}

func onPath(self string) bool {
	found, err := exec.LookPath("sub-agy")
	return err == nil && sameFile(found, self)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// unpack makes dir a marketplace that holds one host's plugin and nothing else.
func unpack(name, dir string) error {
	names := append(filesUnder(Files(), name), ".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json")
	for _, file := range names {
		data, err := fs.ReadFile(Files(), file)
		if err == nil {
			err = WriteFile(filepath.Join(dir, file), data)
		}
		if err != nil {
			return err
		}
	}
	for _, file := range filesUnder(os.DirFS(dir), ".") {
		if !slices.Contains(names, file) { // from another version
			if err := os.Remove(filepath.Join(dir, file)); err != nil {
				return err
			}
		}
	}
	return nil
}

// matches reports whether dir holds every file of a host's plugin, unchanged.
func matches(name, dir string) bool {
	return !slices.ContainsFunc(filesUnder(Files(), name), func(file string) bool {
		want, _ := fs.ReadFile(Files(), file)
		got, _ := os.ReadFile(filepath.Join(dir, file[len(name):]))
		return !bytes.Equal(got, want)
	})
}

// filesUnder lists what can be read of a tree.
func filesUnder(tree fs.FS, root string) (names []string) {
	_ = fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}
