package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/internal/reply"
)

var (
	modelSeed  = flag.Uint64("model.seed", 1, "the first seed of TestRandomHistories")
	modelSeeds = flag.Uint64("model.seeds", 3, "how many seeds it tries")
	modelSteps = flag.Int("model.steps", 14, "how many steps it takes with each")
)

// modelScript is an agent whose mood a file sets. Unless it is idle it makes a file for each
// wish in its prompt. Like a real one, it obeys an order to put paths back.
const modelScript = `
mood=$(cat "$SHARED/mood")
[ -e src/$NAME ] || { mkdir -p src; echo done >src/$NAME; }
if grep -q 'Put those paths back' "$PROMPT_FILE"; then rm -f hand-*; fi
if [ $mood = stuck ]; then echo >"$SHARED/stuck"; hang; fi
if [ $mood = willing ]; then for wish in $(grep -o 'wish-[0-9]*' "$PROMPT_FILE"); do echo done >src/$wish; done; fi
`

// modelJob is what the test knows of a job without asking sub-agy.
type modelJob struct {
	id     string
	after  *modelJob
	wishes []string // files that feedback has asked for
	edits  []string // files that a person has written in its worktree
}

type model struct {
	*world
	rand  *rand.Rand
	jobs  []*modelJob
	steps []string
	made  int // files so far, for their names
}

// TestRandomHistories drives jobs through random sequences of all that can happen between rounds.
// Nothing that a person wrote may be lost, and no pass may leave a request unmet.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := *modelSeed; seed < *modelSeed+*modelSeeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &model{world: newWorld(t), rand: rand.New(rand.NewPCG(seed, 0))}
			m.configure("max_concurrent = 1")
			m.dispatch(nil)
			for range *modelSteps {
				m.step(m.jobs[m.rand.IntN(len(m.jobs))])
				if m.checkAll(); t.Failed() {
					t.Fatalf("after:\n%s", strings.Join(m.steps, "\n"))
				}
			}
		})
	}
}

func (m *model) name(prefix string) string {
	m.made++
	return prefix + "-" + strconv.Itoa(m.made)
}

func (m *model) pick(choices ...string) string {
	choice := choices[m.rand.IntN(len(choices))]
	m.steps[len(m.steps)-1] += " " + choice
	return choice
}

func (m *model) setMood(mood string) {
	m.sh(`rm -f "$SHARED/stuck"; echo ` + mood + ` >"$SHARED/mood"`)
}

func (m *model) dispatch(after *modelJob) {
	m.setMood("willing")
	name := m.name("work")
	var flags []string
	if after != nil {
		flags = []string{"--after", after.id}
	}
	id := m.start(scripted("scope: [src]\nchecks: [test -f src/"+name+"]", "NAME="+name+modelScript), flags...)
	m.jobs = append(m.jobs, &modelJob{id: id, after: after})
	m.must(nil, "watch", id)
}

func (m *model) step(j *modelJob) {
	m.steps = append(m.steps, j.id+":")
	switch action := m.pick("feedback", "feedback", "feedback", "retry", "sync", "sync", "verify", "edit", "edit", "after", "cleanup"); action {
	case "after":
		m.dispatch(j)
	case "edit":
		if tree := m.worktree(j.id); exists(tree) {
			file := m.pick("", "src/") + m.name("hand")
			m.sh("cd " + tree + "; mkdir -p src; echo mine >" + file)
			if j.edits = append(j.edits, file); m.pick("uncommitted", "committed") == "committed" {
				m.sh("cd " + tree + "; git add " + file + "; git commit -qm mine")
			}
		}
	case "cleanup":
		m.try("cleanup", j.id) // it may refuse
	case "feedback":
		wish := m.name("wish")
		if m.followUp(j, "feedback", j.id, "Please make "+wish) {
			j.wishes = append(j.wishes, "src/"+wish)
		}
	case "sync":
		m.sh("touch " + m.name("main") + "; git add -A; git commit -qm more")
		fallthrough
	default:
		m.followUp(j, action, j.id)
	}
}

// followUp runs a command that starts a round, lets something befall that round, and reports whether it was taken.
func (m *model) followUp(j *modelJob, args ...string) bool {
	if args[0] == "verify" {
		return m.try(args...).code == 0
	}
	fate := m.pick("willing", "willing", "idle", "idle", "cancel in line", "kill in line", "cancel at work", "kill at work")
	inLine, atWork := strings.HasSuffix(fate, "in line"), strings.HasSuffix(fate, "at work")
	hog := ""
	switch {
	case inLine:
		hog = m.start(scripted("", "hang"))
		m.setMood("willing")
	case atWork:
		m.setMood("stuck")
	default:
		m.setMood(fate)
	}
	taken := m.try(args...).code == 0
	if atWork {
		m.until("the agent, or the end", func() bool { return exists(filepath.Join(m.dir, "shared/stuck")) || !m.statusOf(j.id).State.Active() })
	}
	if strings.HasPrefix(fate, "kill") {
		if process := supervisorOf(j.id); process != nil {
			_ = process.Kill() // it may just have ended
		}
	} else if inLine || atWork {
		m.must(nil, "cancel", j.id)
	}
	if m.must(nil, "watch", j.id); inLine {
		m.must(nil, "cleanup", hog, "--force", "--purge", "--delete-branch")
	}
	m.must(nil, "watch")
	return taken
}

func (m *model) checkAll() {
	for _, j := range m.jobs {
		var r reply.Result
		m.must(&r, "result", j.id)
		onBranch := strings.Fields(m.sh("git ls-tree -r --name-only agy/" + j.id + " 2>/dev/null || true"))
		for _, file := range j.edits {
			if !slices.Contains(onBranch, file) && !exists(filepath.Join(m.worktree(j.id), file)) {
				m.t.Errorf("%s has lost %s, which a person wrote", j.id, file)
			}
		}
		if r.Verdict == nil || *r.Verdict != job.Pass {
			continue
		}
		if tip := m.sh("git rev-parse agy/" + j.id); tip != *r.Head {
			m.t.Errorf("%s passes for %s, but its branch is at %s", j.id, *r.Head, tip)
		}
		for _, wish := range j.wishes {
			if !slices.Contains(onBranch, wish) {
				m.t.Errorf("%s passes without %s", j.id, wish)
			}
		}
	}
}
