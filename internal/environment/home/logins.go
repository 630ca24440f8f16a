package home

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/proc"
)

// logins stay unreadable even in a folder that a job may read.
var logins = append(strings.Fields(`
	.ssh .aws .gnupg .azure .kube .docker/config.json .netrc .git-credentials
	.config/git/credentials .config/gh .config/glab-cli .config/gcloud .config/op .password-store
	.pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .local/share/gem/credentials .vault-token
	.terraform.d/credentials.tfrc.json .pgpass .local/share/keyrings .cache/huggingface/token .cache/huggingface/stored_tokens
	.bash_history .zsh_history .mozilla .config/google-chrome .config/chromium
	.gemini/.env .gemini/oauth_creds.json .gemini/antigravity-cli/antigravity-oauth-token .codex/auth.json .claude/.credentials.json
	Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages Library/Containers/com.apple.Safari`),
	"Library/Application Support/Google/Chrome", "Library/Application Support/Chromium", "Library/Application Support/Firefox",
	"Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge", "Library/Application Support/Arc",
)

// loginVariables put some logins elsewhere, by the usual place that each one replaces.
var loginVariables = map[string]string{
	"GH_CONFIG_DIR": ".config/gh", "CLOUDSDK_CONFIG": ".config/gcloud", "GNUPGHOME": ".gnupg", "DOCKER_CONFIG": ".docker",
	"AWS_SHARED_CREDENTIALS_FILE": ".aws", "KUBECONFIG": ".kube", "PASSWORD_STORE_DIR": ".password-store",
	"CODEX_HOME": ".codex", "CLAUDE_CONFIG_DIR": ".claude", "HF_HOME": ".cache/huggingface",
}

// Logins returns the well-known files and folders that hold the user's credentials.
func (u User) Logins() (paths []string) {
	for _, name := range logins {
		paths = append(paths, u.path(name), filepath.Join(u.Home, name))
	}
	for variable, usual := range loginVariables {
		to := u.env.Get(variable)
		for _, name := range logins {
			if filepath.IsAbs(to) && proc.Within(name, usual) {
				paths = append(paths, filepath.Join(to, name[len(usual):]))
			}
		}
	}
	// A tool is often switched off by pointing it at /dev/null.
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !filepath.IsAbs(path) || path == os.DevNull })
}

// Credentials returns the user's settings files that hold some, wherever they are.
func (h *Homes) Credentials() (paths []string) {
	for _, file := range h.withCredentials() {
		paths = append(paths, file.source)
	}
	return paths
}
