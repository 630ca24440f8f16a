package environment

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyFetchedCratesThatCanMoveAreKept(t *testing.T) {
	t.Parallel()
	tree, outside, spare := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "spare")
	for name, text := range map[string]string{
		"Cargo.lock": `package = [{name = "app"}, {name = "z-sys", source = "registry+x"}, {name = "tool", source = "git+y"},
			{name = "patched", source = "registry+x"}, {name = "patched"}]`,
		"target/CACHEDIR.TAG":                   "made by cargo",
		"target/debug/app":                      "",
		"target/debug/incremental/app-1/x":      "",
		"target/debug/.fingerprint/app-1/x":     "",
		"target/debug/build/app-1/out/x":        "",
		"target/debug/.fingerprint/patched-2/x": "",
		"target/debug/.fingerprint/z-sys-3/x":   "",
		"target/debug/build/z-sys-3/output":     "cargo::rustc-link-search=native=" + tree + "/target\nrunning cc in " + tree,
		"target/debug/.fingerprint/tool-4/x":    "",
		"target/debug/build/tool-4/output":      "cargo:rustc-env=PROGRAM=" + tree + "/target/tool",
	} {
		name = filepath.Join(tree, name)
		if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	if os.Mkdir(filepath.Join(outside, ".fingerprint"), 0o700) != nil || os.Symlink(outside, filepath.Join(tree, "target/linked")) != nil {
		t.Fatal("cannot make a link")
	}

	for _, profile := range moveBuilds(filepath.Join(tree, "target"), spare) {
		if err := keepOnly(profile, fetchedCrates(filepath.Join(tree, "Cargo.lock")), tree); err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string][]string{spare: {"debug/.fingerprint/z-sys-3", "debug/build/z-sys-3"}, filepath.Join(tree, "target"): nil} {
		if got, _ := fs.Glob(os.DirFS(dir), "*/*/*"); !slices.Equal(got, want) {
			t.Errorf("%s holds %q, want %q", dir, got, want)
		}
	}
	for _, stays := range []string{filepath.Join(tree, "target/debug/app"), filepath.Join(outside, ".fingerprint"), filepath.Join(spare, cacheTag)} {
		if _, err := os.Stat(stays); err != nil {
			t.Error(err)
		}
	}
}
