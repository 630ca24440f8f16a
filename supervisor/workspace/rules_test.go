package workspace

import "testing"

func TestWhereAnAgentMayNotWorkInPlace(t *testing.T) {
	places := sensitivePlaces{
		home: "/h", own: []string{"/h", "/h/.local/state/sub-agy"}, programs: []string{"/h/bin", "/usr/local/bin"}, settings: []string{"/etc", "/h/dotfiles/zshrc"},
	}
	for root, refused := range map[string]bool{
		"/h/src/app": false, "/srv/app": false, "/h/src/.hidden": false, "/h/binary": false, "/h/.codex/worktrees/1/app": false,
		"/h/Library/CloudStorage/drive/app": false,
		"/":                                 true, "/h": true, "/h/.codex/rules": true, "/h/bin": true, "/usr/local": true, "/etc/cron.d": true, "/h/dotfiles": true,
		"/h/Library/LaunchAgents": true,
	} {
		if why := places.danger(root, false); (why != "") != refused {
			t.Errorf("%s: %q", root, why)
		}
	}
}

func TestAnEditIsUndoneWhenNoneOfItsLinesIsLeft(t *testing.T) {
	for now, want := range map[string]bool{
		"old\nmine\nmore\nagent\n": false, "old\n  mine\n": false, "old\nagent\n": true, "": true,
	} {
		if got := undone("old\n", "old\nmine\nmore\n", now); got != want {
			t.Errorf("%q: got %t", now, got)
		}
	}
	if undone("old\ngone\n", "old\n", "agent\n") {
		t.Error("an edit that added nothing has nothing to lose")
	}
}
