package home

import (
	"os"
	"path/filepath"
	"testing"

	"subagy/worktree"
)

func TestOnlyAGitConfigWithoutCredentialsIsReadable(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		key, value, comment string
		readable            bool
	}{
		{"user.name", "Test", "", true},
		{"credential.helper", "!gh auth git-credential", "", true},
		{"user.name", "Test", "# token = dummy-Zx81kQp0aa93LmNw", false},
		{"url.https://me:dummy-Zx81kQp0@localhost/.insteadof", "own:", "", false},
		{"http.extraheader", "X-Key: a", "", false},
		{"sendemail.smtppass", "a", "", false},
		{"credential.helper", "!echo password=a", "", false},
	} {
		file := filepath.Join(t.TempDir(), "config")
		if err := os.WriteFile(file, []byte(gitEntry(c.key, c.value)+c.comment), 0o600); err != nil {
			t.Fatal(err)
		}
		got := withoutCredentials([]worktree.Setting{{Scope: "global", File: file, Key: c.key, Value: c.value}})
		if readable := len(got) == 1; readable != c.readable {
			t.Errorf("%+v: readable is %t", c, readable)
		}
	}
}
