package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAnOverlaysScriptsRunFromAPathWithASpace(t *testing.T) {
	from, to := t.TempDir(), filepath.Join(t.TempDir(), "my state", "venv")
	if err := os.Mkdir(filepath.Join(from, "bin"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"pyvenv.cfg": "", "bin/python": "#!/bin/sh\necho \"$0 $2\"\n", "bin/tool": "#!" + from + "/bin/python\nimport tool\n",
	} {
		if err := os.WriteFile(filepath.Join(from, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := Overlay(from, to, "/checkout", "/tree"); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(filepath.Join(to, "bin/tool"), "-q").CombinedOutput(); err != nil || string(out) != to+"/bin/python -q\n" {
		t.Errorf("%v: %s", err, out)
	}
}
