package agent

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

func TestClaudeWritesBesideItsSettingsOnlyToRenewALogin(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", dir)
	endsIn := func(d time.Duration) string {
		return fmt.Sprintf(`{"claudeAiOauth": {"expiresAt": %d}}`, time.Now().Add(d).UnixMilli())
	}
	for login, want := range map[string]bool{endsIn(-time.Hour): true, endsIn(time.Hour): true, endsIn(7 * time.Hour): false, "new format": true} {
		if err := os.WriteFile(dir+"/.credentials.json", []byte(login), 0o600); err != nil {
			t.Fatal(err)
		}
		if slices.Contains(claude{}.Needs().Dirs, dir) != want {
			t.Errorf("with %s it writes its folder: %v", login, !want)
		}
	}
}
