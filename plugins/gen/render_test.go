package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"subagy/plugins"
)

func rendered(t *testing.T) map[string]string {
	t.Helper()
	files, err := render(os.DirFS("../source"))
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestGeneratedFilesAreFresh(t *testing.T) {
	files := rendered(t)
	for name, want := range files {
		if got, _ := os.ReadFile("../../" + name); string(got) != want {
			t.Errorf("%s is stale; run go generate ./plugins", name)
		}
		if info, err := os.Stat("../../" + name); err == nil && path.Ext(name) == ".sh" && info.Mode()&0o100 == 0 {
			t.Errorf("%s is not executable", name)
		}
	}
	err := fs.WalkDir(plugins.Files(), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, ok := files[path.Join(outDir, name)]; err == nil && !entry.IsDir() && !ok {
			t.Errorf("%s has no source; run go generate ./plugins", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestManifestsAreJSON(t *testing.T) {
	for name, text := range rendered(t) {
		if path.Ext(name) == ".json" && !json.Valid([]byte(text)) {
			t.Errorf("%s is not JSON", name)
		}
	}
}

// Hosts paste the user's words wherever a placeholder stands, and Claude Code
// then runs any line that starts with !`.
func TestArgumentsStayOutOfCommands(t *testing.T) {
	const block = "<request>\n$ARGUMENTS\n</request>\n"
	for name, text := range rendered(t) {
		if path.Ext(name) != ".md" {
			continue
		}
		rest := strings.TrimSuffix(text, block)
		if strings.Contains(name, "/codex/") {
			rest = strings.ReplaceAll(text, "$subagy:", "") // it substitutes nothing
		}
		if strings.Contains(rest, "$") || strings.Contains(rest, "!`") {
			t.Errorf("%s has a placeholder or a shell line outside its closing block", name)
		}
		if strings.Contains(text, "argument-hint:") && rest == text {
			t.Errorf("%s takes arguments but never shows them", name)
		}
	}
}

func TestClaudeIsAllowedNothingThatDeletesOrMerges(t *testing.T) {
	for name, text := range rendered(t) {
		_, rest, _ := strings.Cut(text, "\nallowed-tools: ")
		allowed, _, _ := strings.Cut(rest, "\n")
		for _, word := range []string{"cleanup", "purge", "plugin", "git", "sub-agy:*", "accept", "land:"} {
			if strings.Contains(allowed, word) {
				t.Errorf("%s allows %s", name, word)
			}
		}
	}
}
