package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryKindOfConflictEndsUpMarked(t *testing.T) {
	t.Parallel()
	const link = "mkdir -p sub; git update-index --add --cacheinfo 160000,"
	for name, c := range map[string]struct {
		ours, theirs string
		marked       int // 0 for a refusal
	}{
		"text":            {"echo a > f", "echo b > f", 1},
		"edit and delete": {"echo a >> f", "rm f", 1},
		"binary":          {`printf '\0a' > f`, `printf '\0b' > f`, 1},
		"links":           {"ln -s a new", "ln -s b new", 1},
		"file and folder": {"echo a > new", "mkdir new; echo b > new/b", 1},
		"two renames":     {"mv f a", "mv f b", 2},
		"submodule":       {link + strings.Repeat("a", 40) + ",sub", link + strings.Repeat("b", 40) + ",sub", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, ctx := t.TempDir(), t.Context()
			cmd := exec.Command("bash", "-ec", `save() { git add -A; git -c user.name=T -c user.email=t@localhost commit -qm work; git rev-parse HEAD; }
				git init -q --template=; seq 20 > f; base=$(save); `+c.ours+`; save; git checkout -q $base; `+c.theirs+`; save`)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
			out, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			repo, tips := Repo{Common: filepath.Join(dir, ".git"), Root: dir}, strings.Fields(string(out))
			merged, err := repo.Merge(ctx, tips[0], tips[1])
			if err != nil || merged.Clean {
				t.Fatalf("got %+v, %v", merged, err)
			}
			commit, err := repo.MarkAll(ctx, merged, tips[0], tips[1])
			if (err != nil) != (c.marked == 0) {
				t.Fatalf("got %v", err)
			} else if err != nil {
				return
			}
			if marked, err := repo.Marked(ctx, commit, merged.Conflicts); err != nil || len(marked) != c.marked {
				t.Errorf("of %q, these are marked: %q, %v", merged.Conflicts, marked, err)
			}
		})
	}
}
