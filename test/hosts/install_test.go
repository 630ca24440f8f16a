//go:build hosts

package hosts

import (
	"os"
	"path/filepath"
	"testing"

	"subagy/plugins"
)

// clone copies out what a host reads of the repository.
func (b *box) clone() string {
	dir := b.dir + "/clone"
	for _, part := range []string{".claude-plugin", ".agents", ".kimi-plugin", "plugins/hosts"} {
		must(b.t, os.CopyFS(filepath.Join(dir, part), os.DirFS(filepath.Join("../..", part))))
	}
	return dir
}

func (b *box) plugin(verb string, installed bool) {
	b.t.Helper()
	all := decode[[]plugins.Status](b.t, b.run("sub-agy", "plugin", verb))
	if len(all) != len(plugins.Hosts) {
		b.t.Fatalf("%s: %+v", verb, all)
	}
	for _, s := range all {
		if !s.Found || s.Installed != installed || s.Current != installed {
			b.t.Errorf("%s: %+v", verb, s)
		}
	}
}

func TestClaudeValidates(t *testing.T) {
	b := newBox(t)
	clone := b.clone()
	for _, dir := range []string{".", "plugins/hosts", "plugins/hosts/claude"} {
		b.run("claude", "plugin", "validate", "--strict", filepath.Join(clone, dir))
	}
}

func TestInstallKeepsSettingsAndIsUndone(t *testing.T) {
	b := newBox(t)
	b.write("home/.claude/settings.json", `{"env": {"MINE": "kept"}}`)
	codexBefore := b.read("home/.codex/config.toml")
	settings := func() string { return b.read("home/.claude/settings.json") + b.read("home/.codex/config.toml") }

	b.plugin("status", false)
	b.plugin("install", true)
	first := settings()
	b.plugin("install", true)
	if settings() != first {
		t.Errorf("a second install changed\n%s\nto\n%s", first, settings())
	}
	contains(t, first, `"kept"`, codexBefore)

	b.plugin("uninstall", false)
	b.plugin("uninstall", false)
	contains(t, settings(), `"kept"`, codexBefore)
	lacks(t, settings(), "subagy")
	if _, err := os.Stat(b.home + "/.local/share/sub-agy"); err == nil {
		t.Error("the plugins' files are still there")
	}
}

func TestHostsInstallFromAClone(t *testing.T) {
	b := newBox(t)
	clone := b.clone()
	b.run("claude", "plugin", "marketplace", "add", clone)
	b.run("claude", "plugin", "install", "subagy@subagy")
	b.run("codex", "plugin", "marketplace", "add", clone)
	b.run("codex", "plugin", "add", "subagy@subagy-marketplace")
	b.write("home/.kimi-code/plugins/installed.json", encode(object{"version": 1, "plugins": []object{{
		"id": "subagy", "root": clone, "source": "local-path", "enabled": true, "installedAt": "2026-01-01T00:00:00Z",
	}}}))
	b.plugin("status", true)

	// The doctor prompt finds the source to build this way.
	contains(t, b.run("claude", "plugin", "marketplace", "list", "--json"), `"installLocation": "`+clone)
	contains(t, b.run("codex", "plugin", "marketplace", "list"), clone)

	// Only running shows that Kimi Code follows the root manifest's paths.
	contains(t, b.openKimi().submit("/subagy:status --all"), "Show a short table")
	b.stop("0")

	// The embedded plugin takes over, even from a clone that is gone.
	must(t, os.RemoveAll(clone))
	b.plugin("install", true)
}
