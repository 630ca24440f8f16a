package proc

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func bashCommand(script string) Command {
	return Command{Path: "bash", Args: []string{"-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}}
}

// nestedRules makes folders that each hold a file f, under rules that nest every kind of path in the others.
func nestedRules(t *testing.T) (top string, rules *Rules, access map[string]string) {
	top = RealPath(t.TempDir())
	access = map[string]string{
		"plain": "r", "home": "", "home/other": "", "home/tools": "r", "home/tools/key": "", "home/tools/key/public": "r",
		"home/tree": "rw", "home/tree/listed": "rw", "home/config": "", "home/both": "",
		"temp/free": "rw", "temp/kept": "r", "temp/hidden": "", "temp/hidden/shown": "r",
	}
	for dir := range access {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(top, dir, "f"), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	rules = (&Rules{Protected: []string{top + "/temp/kept", top + "/home/config"}}).Writing(os.DevNull, top+"/home/tree", top+"/temp").
		Hiding(top+"/home", top+"/home/tools/key", top+"/temp/hidden", top+"/home/both").
		Reading(top+"/home/tools", top+"/home/tools/key/public", top+"/home/tree/listed", top+"/temp/hidden/shown", top+"/home/both")
	return top, rules, access
}

func succeeds(t *testing.T, rules *Rules, dir, script string) bool {
	t.Helper()
	c := bashCommand(script)
	c.Dir, c.Sandbox = dir, rules
	code, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return code == 0
}

func TestTheInnerPathDecides(t *testing.T) {
	t.Parallel()
	top, rules, access := nestedRules(t)
	for dir, want := range access {
		file := filepath.Join(top, dir, "f")
		if got := succeeds(t, rules, top, "cat "+dir+"/f"); got != (want != "") || got != rules.CanRead(file) {
			t.Errorf("%s is readable: %v, and CanRead says %v", dir, got, rules.CanRead(file))
		}
		if got := succeeds(t, rules, top, "echo >>"+dir+"/f"); got != (want == "rw") || got != rules.resolved().writes(file) {
			t.Errorf("%s is writable: %v, and the rules say %v", dir, got, rules.resolved().writes(file))
		}
		if !succeeds(t, rules, top, "ls "+dir) {
			t.Errorf("%s cannot be listed", dir)
		}
	}
}

func TestModesOwnersAndTimesChangeOnlyWhereFilesDo(t *testing.T) {
	t.Parallel()
	top, rules, access := nestedRules(t)
	if succeeds(t, rules, top, "true"); SeccompUnavailable() != nil {
		t.Skip(SeccompUnavailable())
	}
	for dir, want := range access {
		for _, script := range []string{"chmod 600 f", "chown $UID f", "touch -t 200001010000 f"} {
			if got := succeeds(t, rules, filepath.Join(top, dir), script); got != (want == "rw") {
				t.Errorf("%s in %s works: %v", script, dir, got)
			}
		}
	}
	for script, want := range map[string]bool{
		"ln -s ../../plain/f link && chown -h $UID link":                       true,
		"ln -s ../../plain/f way && chmod 600 way":                             false,
		"chmod 600 ../../plain/f":                                              false,
		"chmod -R 777 " + top:                                                  false,
		"cp -p ../../plain/f copy && tar cf - . | tar xf - -C ../../temp/free": true,
	} {
		if got := succeeds(t, rules, top+"/home/tree", script); got != want {
			t.Errorf("%s works: %v", script, got)
		}
	}
	if runtime.GOOS == "linux" && succeeds(t, rules, top, "chmod 600 /dev/fd/3 3<plain/f") {
		t.Error("a mode changed through a descriptor")
	}
	if info, err := os.Stat(top + "/plain/f"); err != nil || info.Mode() != 0o644 || time.Since(info.ModTime()) > time.Hour {
		t.Errorf("a read-only file is now %v: %v", info, err)
	}
	rules.Touchable = []string{top + "/plain"}
	if !succeeds(t, rules, top, "touch -c plain/f && ! chmod 600 plain/f") {
		t.Error("a touchable file cannot be touched, or more than that")
	}
}

func TestASealedPathStaysAsItIsInAFolderThatTakesNewFiles(t *testing.T) {
	t.Parallel()
	top := RealPath(t.TempDir())
	succeeds(t, nil, top, "mkdir -p rules/own; echo old | tee settings rules/a target; ln -s target linked; ln -s settings way")
	rules := (&Rules{}).Writing(os.DevNull, top, top+"/rules/own").Sealing(top+"/settings", top+"/rules", top+"/absent", top+"/linked")
	if succeeds(t, rules, top, "true"); SeccompUnavailable() != nil {
		t.Skip(SeccompUnavailable())
	}
	for _, script := range []string{
		"echo new > settings", "echo new >> " + top + "/settings", "echo new > way", "cd rules/own && echo new > ../../settings",
		"echo new > next && mv -f next settings", "mv settings aside", "rm -f settings", "ln settings second", "chmod 0 settings",
		"echo new > rules/b", "rm -rf rules/a", "mv rules/ aside", "mkdir rules/c", "cp settings absent", "mkdir absent", "ln -s way absent",
		"echo new > linked", "echo new > target", "rm -f linked",
	} {
		if succeeds(t, rules, top, script) {
			t.Errorf("%s works", script)
		}
	}
	const rest = "mkdir -p rules state/a && echo new > login.tmp && mv login.tmp login && rm -r state way && echo new > rules/own/f"
	if !succeeds(t, rules, top, rest+` && test "$(cat settings rules/a linked | uniq)" = old`) {
		t.Error("the rest of the folder cannot be used, or a sealed file has changed")
	}
}
