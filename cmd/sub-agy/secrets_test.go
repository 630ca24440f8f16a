package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const dummySecret = "dummy-7f3a9c51e2"

// requireNoTrace looks for a text in sub-agy's state and in every object of the repository.
func (w *world) requireNoTrace(text string) {
	w.t.Helper()
	found := w.sh(`grep -rlF ` + text + ` ~/.local/state/sub-agy || true; git cat-file --batch-all-objects --batch | grep -aF ` + text + ` || true`)
	if found != "" {
		w.t.Errorf("the secret is in: %s", found)
	}
}

func TestASecretThatAJobCanReadGoesNoFurther(t *testing.T) {
	t.Parallel()
	const env = `printf 'DB_PASSWORD=` + dummySecret + `\nTEST_KEY=changeme\n' > .env; `
	for name, c := range map[string]struct {
		setUp, show string
		flags       []string
	}{
		"an included file": {setUp: env + "echo .env > .worktreeinclude", show: "cat .env"},
		"an included key":  {setUp: "echo " + dummySecret + " > dev.key; echo dev.key | tee .worktreeinclude > .git/ignored; git config core.excludesFile $PWD/.git/ignored", show: "cat dev.key"},
		"a job in place":   {setUp: env, show: "cat .env", flags: []string{"--no-worktree"}},
		"a remote":         {setUp: "git remote add origin https://me:" + dummySecret + "@localhost/repo", show: "git remote -v"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(c.setUp + "\necho .env > .gitignore; echo TEST_KEY=changeme > env.example; git add -A; git commit -qm ignore")
			script := `all=$(` + c.show + ` | head -1); echo "$all" | tee copy >> README.md; echo changeme > public; say "$all"; echo "$all" >&2
				say "${all:0:${#all}/2}"; say "${all:${#all}/2}"`
			result := w.result(w.start(scripted("checks: ['"+c.show+" || true; false']", script), append(c.flags, "--max-repairs=1")...))
			if problems := fmt.Sprint(result.Problems); !slices.Equal(result.Files, []string{"public"}) || !strings.Contains(problems, "copy (holds the secret") {
				t.Errorf("it committed %q, with the problems %s", result.Files, problems)
			}
			if told := w.must(nil, "result", result.JobID) + w.must(nil, "tail", result.JobID); strings.Contains(told, dummySecret) {
				t.Errorf("the secret is in:\n%s", told)
			}
			w.requireNoTrace(dummySecret)
		})
	}
}

func TestAQuestionIsAnsweredWithoutTheIgnoredSecrets(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir -p api/config keys; printf '.env\n*.log\nkeys\nlocal.yml\n' > .gitignore; echo tracked > api/.env.example; echo tracked > api/config/a.yml
		git add -A; git commit -qm ignore
		echo A=hidden | tee .env api/.env keys/deploy; echo 'password: hidden-as-well' > api/config/local.yml; echo log > build.log; echo draft > draft`)
	w.must(nil, "ask", scripted("", `cat .env api/.env keys/deploy api/config/local.yml api/.env.example build.log draft > "$SHARED/read" || say denied`))
	if got := w.sh(`xargs < "$SHARED/read"`); got != "tracked log draft" {
		t.Errorf("it read: %s", got)
	}
}

func TestSetupAloneHasARegistrysToken(t *testing.T) {
	t.Parallel()
	const show = `cat "${npm_config_userconfig:-$HOME/.npmrc}" $SHARED/../home/.npmrc; git config --list; echo $OWN_TOKEN $PIP_INDEX_URL`
	for setting, want := range map[string]string{"": "setup:5 agent:0 check:0", `sandbox_readable = ["~/.npmrc"]`: "setup:5 agent:2 check:2"} {
		w := newWorld(t)
		w.configure(setting)
		w.env = append(w.env, "OWN_TOKEN="+dummySecret, "PIP_INDEX_URL=https://me:"+dummySecret+"@localhost/simple")
		w.sh(`printf 'fund=false\n//localhost/:_authToken=` + dummySecret + `\n//127.0.0.1/:_authToken=${OWN_TOKEN}\n' > ~/.npmrc
			git config --global url.https://me:` + dummySecret + `@localhost/.insteadOf https://localhost/
			echo '{ ` + show + `; } 2>&1 | tee $SHARED/$1' > show.sh; echo 'setup = ["sh show.sh setup"]' > .subagy.toml; git add -A; git commit -qm setup`)
		w.result(w.start(scripted("checks: [sh show.sh check]", "sh show.sh agent >/dev/null; touch work")))
		got := w.sh(`cd $SHARED; for who in setup agent check; do grep -q fund=false $who; echo $who:$(grep -o ` + dummySecret + ` $who | grep -c .); done | xargs`)
		if got != want {
			t.Errorf("with %q the secret was seen by %s, want %s", setting, got, want)
		}
		if logged := w.sh(`grep -rl ` + dummySecret + ` ~/.local/state/sub-agy/jobs || true`); logged != "" {
			t.Errorf("it is in %s", logged)
		}
	}
}

func TestAnAgentsOwnScriptIsReadableAndAHiddenFileIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo 'cat ~/notes/style.md > work && echo "{\"summary\": \"Done.\"}"' > ~/agent.sh; mkdir ~/notes; echo tabs > ~/notes/style.md`)
	const agent = "[agents.mine]\ncommand = ['sh', '~/agent.sh']"
	w.configure(agent)
	const setting = `sandbox_readable = ["~/notes/style.md"]`
	if result := w.result(w.start("Do it.", "--agent=mine")); result.Failure == nil || !strings.Contains(result.Failure.Hint, setting) {
		t.Fatalf("the failure is %+v", result.Failure)
	}
	w.sh(`{ echo '` + setting + `'; cat ../config.toml; } > ../next; mv ../next ../config.toml`)
	result := w.result(w.start("Do it.", "--agent=mine", "--check=cmp work ~/notes/style.md"))
	if result.Failure != nil || len(result.Checks) != 1 || !result.Checks[0].Passed {
		t.Errorf("with the setting: %+v, %+v", result.Failure, result.Checks)
	}
}

func TestAReviewStoresNoSecretOfItsDiff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo .env | tee .gitignore > .worktreeinclude; git add -A; git commit -qm ignore; echo DB_PASSWORD=` + dummySecret + ` | tee .env >> README.md`)
	w.try("review")
	if stored := w.sh(`cat ~/.local/state/sub-agy/jobs/*/review-1.txt`); !strings.Contains(stored, "+DB_PASSWORD=[DB_PASSWORD]") {
		t.Errorf("the frozen diff is:\n%s", stored)
	}
	w.requireNoTrace(dummySecret)
}

func TestTheNextCheckoutsSecretsAreHiddenOutsideTheHomeFolderToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q ../next; echo A=hidden > ../next/.env; echo public > ../next/README.md`)
	w.result(w.start(scripted("", `cat "$SHARED"/../next/{.env,README.md} > "$SHARED/read" || say denied`)))
	if got := w.sh(`cat "$SHARED/read"`); got != "public" {
		t.Errorf("it read: %s", got)
	}
}
