package review

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/worktree"
)

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-ec", `save() { git add -A; git -c user.name=T -c user.email=t@localhost commit -qm work; }; `+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

// freeze reviews the repository that script makes, and requires it to be left as it was.
func freeze(t *testing.T, script, scope, base string) (*Target, error) {
	t.Helper()
	const state = "cksum .git/index || true; git count-objects; git for-each-ref"
	dir := t.TempDir()
	before := sh(t, dir, "git init -q --template= -b main; "+script+"; "+state)
	checkout, err := worktree.Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	target, err := OfCheckout(t.Context(), *checkout, scope, base)
	if after := sh(t, dir, state); after != before {
		t.Errorf("the repository went from\n%sto\n%s", before, after)
	}
	return target, err
}

func TestTargets(t *testing.T) {
	const (
		start  = "echo 1 > edited; echo ignored > .gitignore; save"
		branch = start + "; git switch -qc topic; echo 1 > committed; save"
		dirty  = branch + "; echo 1 > staged; git add staged; echo 2 > edited; touch untracked ignored"
		remote = "; git update-ref refs/remotes/origin/dev main; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev"
	)
	for name, c := range map[string]struct {
		script, scope, base string
		target, files       string
		warnings, code      int
	}{
		"auto with edits":     {script: dirty, scope: Auto, target: "the working tree", files: "edited staged untracked"},
		"auto with none":      {script: branch, scope: Auto, target: "the branch against main", files: "committed"},
		"nothing at all":      {script: start, scope: Auto, target: "the branch against main"},
		"no commit yet":       {script: "echo 1 > first", scope: Auto, target: "the working tree", files: "first"},
		"clean working tree":  {script: branch, scope: WorkingTree, target: "the working tree"},
		"staged":              {script: dirty, scope: Staged, target: "the staged changes", files: "staged"},
		"unstaged":            {script: dirty, scope: Unstaged, target: "the unstaged changes", files: "edited untracked"},
		"branch with edits":   {script: dirty, scope: Branch, target: "the branch against main", files: "committed", warnings: 1},
		"base with edits":     {script: dirty, scope: Auto, base: "main", target: "the branch against main", files: "committed", warnings: 1},
		"base that moved on":  {script: branch + "; git switch -q main; touch later; save; git switch -q topic", scope: Auto, target: "the branch against main", files: "committed"},
		"the remote's choice": {script: branch + remote, scope: Auto, target: "the branch against origin/dev", files: "committed"},
		"trunk":               {script: branch + "; git branch -m main trunk", scope: Auto, target: "the branch against trunk", files: "committed"},
		"no usual base":       {script: branch + "; git branch -m main other", scope: Auto, code: job.ExitUsage},
		"a flag for a base":   {script: branch, scope: Auto, base: "--all", code: job.ExitUsage},
		"base and scope":      {script: branch, scope: Staged, base: "main", code: job.ExitUsage},
		"unknown scope":       {script: branch, scope: "all", code: job.ExitUsage},
		"unrelated history":   {script: start + "; git switch -q --orphan new; touch new; save", scope: Branch, code: job.ExitFailure},
		"rename and new type": {script: start + "; git mv .gitignore 'a b'; rm edited; ln -s x edited; echo 1 > z", scope: Auto, target: "the working tree", files: "a b edited z"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := freeze(t, c.script, c.scope, c.base)
			if job.ExitCode(err) != c.code {
				t.Fatalf("got %v, want exit code %d", err, c.code)
			} else if err != nil {
				return
			}
			files := slices.Sorted(maps.Keys(got.Spec.Lines))
			if got.Spec.Target != c.target || strings.Join(files, " ") != c.files || len(got.Warnings) != c.warnings || len(got.Spec.Skipped) > 0 {
				t.Errorf("got %+v", got)
			}
			for _, file := range files {
				if !strings.Contains(got.Parts[0], " b/"+file+"\n") {
					t.Errorf("%s is not in:\n%s", file, got.Parts[0])
				}
			}
		})
	}
}

func TestAHugeTargetIsBoundedAndAccountedFor(t *testing.T) {
	t.Parallel()
	got, err := freeze(t, `touch start; save
		printf -v text '%23000s' ''; for i in {1..300}; do echo "$i$text" > many-$i; done
		printf '%10000000s' '' > huge; seq 100000 > long; git add huge long
		git init -q --template= a-nested; echo inner > a-nested/file
		printf '\0' > binary; echo 你好 > 0-文件; seq 10000 > loose
		echo SECRET > ../outside; ln -s ../outside link`, Auto, "")
	if err != nil {
		t.Fatal(err)
	}
	reasons := map[string]string{}
	for _, skipped := range got.Spec.Skipped {
		reasons[skipped.File] = skipped.Reason
	}
	for file, want := range map[string]string{"huge": "4 MiB", "binary": "binary", "link": "link", "loose": "24 KiB", "many-99": "256 KiB"} {
		if !strings.Contains(reasons[file], want) {
			t.Errorf("%s is skipped as %q", file, reasons[file])
		}
	}
	lines := got.Spec.Lines
	if len(reasons)+len(lines) != 307 || lines["0-文件"] != 1 || lines["a-nested/file"] != 1 || lines["long"] != 100000 {
		t.Errorf("%d files are skipped, and these shown: %v", len(reasons), lines)
	}
	for _, part := range got.Parts {
		if len(part) > partLimit || strings.Contains(part, "SECRET") {
			t.Errorf("a part has %d bytes, or what a link leads to", len(part))
		}
	}
	if told := Mentioned(got.Spec.Skipped); len(told) != mentionLimit+1 || got.Spec.Skipped[mentionLimit] == told[mentionLimit] {
		t.Errorf("the reviewer is told of %v", told)
	}
}

func TestSourceThatPassesForBinaryIsUnread(t *testing.T) {
	t.Parallel()
	got, err := freeze(t, `touch start; save; printf '// \0\nstub()' > a.js; printf '\0' > logo.png`, Auto, "")
	if err != nil || !slices.Equal(Unread(got.Spec.Skipped), []string{"a.js"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
