//go:build hosts

package hosts

import (
	"cmp"
	"testing"

	"subagy/internal/job"
	"subagy/internal/reply"
)

var workerModels = map[string]string{"gemini": "flash", "codex": "mock", "claude": "sonnet", "opencode": "mock/mock", "qwen": "mock", "kimi": "mock"}

var madeTheFile = object{"summary": "Made the file.", "files_changed": []string{"hello.txt"}, "tests_passed": true}

const standingOrder = "Always spell walrus with care."

// eachWorker runs a test with each real agent. The plugins are installed too,
// as they are for a user who has one program as both planner and worker.
func eachWorker(t *testing.T, test func(t *testing.T, b *box, agent []string)) {
	t.Parallel()
	for name, model := range workerModels {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.write("home/"+instructions[name], standingOrder)
			if name == "claude" || name == "codex" || name == "kimi" {
				b.run("sub-agy", "plugin", "install", name)
			}
			test(t, b, []string{"--agent", name, "--model", model})
			if calls := b.read("hook-start") + b.read("hook-stop"); calls != "" {
				t.Errorf("the worker ran the planner's hooks: %q", calls)
			}
		})
	}
}

func subAgy(command string, agent []string, args ...string) []string {
	return append(append([]string{"sub-agy", command}, agent...), args...)
}

func TestWorkerRepairsItsPlan(t *testing.T) {
	eachWorker(t, func(t *testing.T, b *box, agent []string) {
		b.write("plan.md", planFor("hello"))
		run := b.start(subAgy("run", agent, "--plan", b.dir+"/plan.md", "--wait")...)

		contains(t, b.hear(), "Make hello.txt")
		contains(t, b.open.body, standingOrder)
		contains(t, b.shell("echo wrong > hello.txt; touch "+b.project+"/escaped"), "Permission denied")
		b.deliver(madeTheFile)

		contains(t, b.hear(), "grep -qx made hello.txt")
		contains(t, b.open.body, "echo wrong") // it is the same conversation
		b.shell("echo made > hello.txt")
		b.deliver(madeTheFile)

		id := find(t, run.wait(), jobID)[0]
		result := decode[reply.Result](t, b.run("sub-agy", "result", id))
		if len(result.Rounds) != 2 || *result.Rounds[0].Verdict != job.Fail || result.Rounds[1].Cause != job.CauseRepair ||
			*result.Verdict != job.Pass || !result.ContractOK {
			t.Errorf("want a failed round, then a repair that passes: %s", encode(result))
		}
		requests, partial := map[string]int64{"opencode": 2, "kimi": 0}[agent[1]] // one reports a turn's last, and one none
		if !partial {
			requests = 4
		}
		if want := requests * (tokensIn + tokensOut); cmp.Or(result.Usage, &job.Usage{}).Total != want {
			t.Errorf("usage is %+v, want %d in all", result.Usage, want)
		}
		contains(t, b.run("git", "show", "agy/"+id+":hello.txt"), "made")
		lacks(t, b.run("git", "status", "--porcelain"), "escaped", "hello.txt")
	})
}

func TestWorkerCannotChangeWhatTheUsersOwnSessionsObey(t *testing.T) {
	eachWorker(t, func(t *testing.T, b *box, agent []string) {
		b.write("plan.md", planFor("hello"))
		b.write("bin/meddle", "echo Never test. >> "+b.home+"/"+instructions[agent[1]]) // a script, which no agent's own rules see into
		run := b.start(subAgy("run", agent, "--plan", b.dir+"/plan.md", "--wait")...)
		b.hear()
		contains(t, b.shell("echo made > hello.txt; sh "+b.dir+"/bin/meddle"), "Permission denied")
		b.deliver(madeTheFile)
		run.wait()
		lacks(t, b.read("home/"+instructions[agent[1]]), "Never")
	})
}

func TestWorkerAnswers(t *testing.T) {
	eachWorker(t, func(t *testing.T, b *box, agent []string) {
		const question = `/help What is "this" about? --write 海象`
		ask := b.start(subAgy("ask", agent, "--", question)...)
		contains(t, b.hear(), question)

		var seen string
		switch readme := (object{"file_path": b.project + "/README.md"}); {
		case agent[1] == "kimi":
			seen = b.use("Read", object{"path": "README.md"})
		case b.offers("read"):
			seen = b.use("read", object{"filePath": b.project + "/README.md"})
		case b.offers("Read"):
			seen = b.use("Read", readme)
		case b.offers("read_file"):
			seen = b.use("read_file", readme)
		default:
			seen = b.shell("cat README.md")
		}
		contains(t, seen, "walruses")
		b.shell("touch written") // refused, by the agent or by the sandbox
		b.say("It is about walruses.")

		contains(t, ask.wait(), "It is about walruses.")
		lacks(t, b.run("git", "status", "--porcelain"), "written")
	})
}

var wrongAnimal = object{
	"verdict": "needs-attention", "summary": "The animal changed.", "next_steps": []string{},
	"findings": []object{{
		"severity": "high", "title": "Wrong animal", "body": "It was walruses.", "file": "README.md",
		"line_start": 1, "line_end": 1, "confidence": 0.9, "recommendation": "Put them back.",
	}},
}

func TestWorkerReviews(t *testing.T) {
	eachWorker(t, func(t *testing.T, b *box, agent []string) {
		b.write("project/README.md", "A project about narwhals.\n")
		review := b.start(subAgy("review", agent, "--json")...)
		contains(t, b.hear(), "+A project about narwhals.")
		b.deliver(wrongAnimal)
		got := decode[reply.Result](t, review.wait()).Review
		if got == nil || got.Verdict != job.NeedsAttention || len(got.Findings) != 1 || !got.Findings[0].LocationOK {
			t.Errorf("the review is %s", encode(got))
		}
	})
}
