package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestATemporaryFolderThatHoldsAProtectedPathStaysClosed(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	if !BaseRules().Grants(temp) {
		t.Error("an ordinary temporary folder is closed")
	}
	if BaseRules(filepath.Join(temp, "not yet made", "config.toml")).Grants(temp) {
		t.Error("a config file could be made in it")
	}
}

func TestDerivedRulesLeaveTheirSourceAlone(t *testing.T) {
	base := &Rules{Writable: []string{"/w"}, Protected: []string{"/p", "/q"}, Unreadable: []string{"/h/.ssh", "/h/.codex/auth.json"}}
	got := base.Writing("/x").Unprotecting("/p").Hiding("/s").UnhidingAllIn("/h/.codex")
	show := func(r *Rules) string {
		return strings.Join(slices.Concat(r.Writable, []string{"|"}, r.Protected, []string{"|"}, r.Unreadable), " ")
	}
	if show(got) != "/w /x /p | /q | /h/.ssh /s" || show(base) != "/w | /p /q | /h/.ssh /h/.codex/auth.json" {
		t.Errorf("derived %s from %s", show(got), show(base))
	}
	if off := (*Rules)(nil); off.Writing("/x").Unprotecting("/p").Hiding("/s").UnhidingAllIn("/h") != nil {
		t.Error("no sandbox became one")
	}
}

func TestSeatbeltPutsInnerPathsLastAndKeepsThemOutOfTheProfile(t *testing.T) {
	const odd = `/state/tree ") (allow default) 说`
	got := seatbeltArgs(&Rules{
		Writable:   []string{odd, "/tmp", "/state", "/h/.agent"},
		Protected:  []string{"/state"},
		Unreadable: []string{"/h/.agent/key"},
	})
	want := []string{
		"-D", "P0=/tmp", "-D", "P1=/state", "-D", "P2=/state", "-D", "P3=/h/.agent", "-D", "P4=/h/.agent/key", "-D", "P5=" + odd,
		"-p", baseProfile + `(allow file-read-data file-write* file-link (subpath (param "P0")))
(allow file-read-data file-write* file-link (subpath (param "P1")))
(deny file-write* file-link (subpath (param "P2")))
(allow file-read-data file-write* file-link (subpath (param "P3")))
(deny file-read-data file-write* file-link (subpath (param "P4")))
(allow file-read-data file-write* file-link (subpath (param "P5")))
` + listFolders,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestRulesFollowSymlinks(t *testing.T) {
	dir := RealPath(t.TempDir())
	link := filepath.Join(dir, "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	got := (&Rules{Writable: []string{link, dir + "/absent"}, Protected: []string{link + "/absent", ""}}).resolved()
	if !slices.Equal(got.Writable, []string{dir}) || !slices.Equal(got.Protected, []string{dir + "/absent"}) {
		t.Errorf("got %+v", got)
	}
}

func TestSeatbeltStartsFromDenyAndKeepsTheKeychainForThoseWhoHaveIt(t *testing.T) {
	profile := func(rules *Rules) string {
		args := seatbeltArgs(rules)
		return args[len(args)-1]
	}
	checks, agent := profile(&Rules{Unreadable: []string{"/h/Library/Keychains"}}), profile(&Rules{Writable: []string{"/h/Library/Keychains"}})
	if !strings.Contains(checks, "\n(deny default)\n") || strings.Count(agent, "(") != strings.Count(agent, ")") {
		t.Errorf("the profile is:\n%s", agent)
	}
	for _, never := range []string{"(allow default", "lsopen", "appleevent", "job-creation", "(allow signal)", "(allow mach-lookup)", "SecurityServer"} {
		if strings.Contains(checks, never) {
			t.Errorf("a check has %s", never)
		}
	}
	if !strings.Contains(agent, keychainServices) {
		t.Error("an agent cannot reach its login")
	}
}
