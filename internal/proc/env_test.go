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
