package proc

import "testing"

func TestOnlyAllowedVariablesPass(t *testing.T) {
	passes := map[string]bool{
		"LC_TIME": true, "https_proxy": true, "GOFLAGS": true, "MINE": true, "APP_MODE": true,
		"MINE_TOO": false, "GITHUB_TOKEN": false, "AWS_SECRET_ACCESS_KEY": false, "GOOGLE_API_KEY": false, "NODE_AUTH_TOKEN": false,
		"CARGO_REGISTRY_TOKEN": false, "SSH_AUTH_SOCK": false, "DBUS_SESSION_BUS_ADDRESS": false, "GIT_DIR": false,
	}
	for name := range passes {
		t.Setenv(name, "dummy")
	}
	env := AllowedEnv([]string{"MINE"}, []string{"APP_*"})
	for name, want := range passes {
		if got := env.Get(name) == "dummy"; got != want {
			t.Errorf("%s passes: %v", name, got)
		}
	}
	if got := env.With("MINE=later").Get("MINE"); got != "later" || env.Get("MINE") != "dummy" {
		t.Errorf("an override gave %q, and left %q", got, env.Get("MINE"))
	}
}

func TestSecretsAreTakenOutOfOutput(t *testing.T) {
	redact := Env{
		"A_KEY=dummy-key", "B_TOKEN=dummy-key-longer", `C_SECRET=dummy"quoted`, "NPM_AUTH=dummy-auth",
		"HTTPS_PROXY=http://me:dummy%40pass@localhost", "GOPROXY=direct,https://dummy-alone@localhost",
		"KEY_FILE=/home/me/key.pem", "USE_KEY=true", "GIT_AUTHOR_NAME=Some Body", "RAILS_ENV=development",
	}.Redact()
	const harmless = "/home/me/key.pem true Some Body development"
	for text, want := range map[string]string{
		"dummy-key dummy-key-longer dummy-auth": "[A_KEY] [B_TOKEN] [NPM_AUTH]",
		`dummy"quoted {"text":"dummy\"quoted"}`: `[C_SECRET] {"text":"[C_SECRET]"}`,
		"me:dummy%40pass@ dummy-alone@":         "me:[HTTPS_PROXY]@ [GOPROXY]@",
		harmless:                                harmless,
	} {
		if got := string(redact([]byte(text))); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
