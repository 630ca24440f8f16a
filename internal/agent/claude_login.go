package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// claudeMayRenew reports whether Claude Code could have to renew its login during
// an attempt. It then makes locks and renames files in its own folder, beside
// the user's settings. Where it cannot make the locks, it leaves the login alone.
func claudeMayRenew(dir string, now time.Time) bool {
	text, err := os.ReadFile(filepath.Join(dir, ".credentials.json"))
	if err != nil { // on macOS the keychain has it, and does not say when it ends
		return runtime.GOOS == "darwin" && os.Getenv("ANTHROPIC_API_KEY")+os.Getenv("CLAUDE_CODE_OAUTH_TOKEN") == ""
	}
	var login struct {
		OAuth struct{ ExpiresAt int64 } `json:"claudeAiOauth"`
	}
	_ = json.Unmarshal(text, &login) // one that we do not understand may end at any time
	return time.UnixMilli(login.OAuth.ExpiresAt).Before(now.Add(3 * time.Hour))
}
