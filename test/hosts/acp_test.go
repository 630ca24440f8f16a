//go:build hosts

package hosts

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"subagy/internal/job"
)

// eachPreset runs a test with each built-in agent that speaks the Agent Client Protocol.
func eachPreset(t *testing.T, test func(t *testing.T, b *box, agent []string)) {
	t.Parallel()
	for _, name := range []string{"opencode", "qwen", "kimi"} {
		t.Run(name, func(t *testing.T) { test(t, newBox(t), []string{"--agent", name, "--model", workerModels[name]}) })
	}
}

func (b *box) configure(settings string) { b.write("home/.config/sub-agy/config.toml", settings) }

func TestPresetGoesOnAfterACancel(t *testing.T) {
	eachPreset(t, func(t *testing.T, b *box, agent []string) {
		b.write("plan.md", planFor("hello"))
		id := find(t, b.run(subAgy("run", agent, "--plan", b.dir+"/plan.md")...), jobID)[0]
		b.hear()
		b.shell("echo made > hello.txt")
		contains(t, b.run("sub-agy", "cancel", id), "cancelled")
		contains(t, b.run("sub-agy", "tail", id, "--raw", "--no-follow"), `"stopReason":"cancelled"`)

		retry := b.start("sub-agy", "retry", id, "--wait")
		b.hear()
		contains(t, b.open.body, "echo made") // it is the same conversation
		b.deliver(madeTheFile)
		find(t, retry.wait(), `"verdict": ?"(pass)"`)
	})
}

func TestPresetWithABadKey(t *testing.T) {
	eachPreset(t, func(t *testing.T, b *box, agent []string) {
		b.write("plan.md", planFor("hello"))
		id := find(t, b.run(subAgy("run", agent, "--plan", b.dir+"/plan.md")...), jobID)[0]
		b.hear()
		b.open.answer <- move{status: http.StatusUnauthorized, text: "Incorrect API key provided"}
		eventually(t, "the job's end", func() bool { return !b.jobs()[0].State.Active() })
		if f := decode[struct{ Failure job.Failure }](t, b.run("sub-agy", "status", id)).Failure; f.Reason != job.Auth {
			t.Errorf("the failure is %+v", f)
		}
	})
}

func TestPresetOnlyReadsWithNoSandbox(t *testing.T) {
	eachPreset(t, func(t *testing.T, b *box, agent []string) {
		b.configure("sandbox = 'off'\n")
		ask := b.start(subAgy("ask", agent, "What is this?")...)
		b.hear()
		for _, tool := range []string{"bash", "write", "edit", "Bash", "Write", "Edit", "run_shell_command", "write_file"} {
			if b.offers(tool) {
				t.Errorf("the model is offered %s", tool)
			}
		}
		b.use(map[string]string{"opencode": "bash", "qwen": "run_shell_command", "kimi": "Bash"}[agent[1]], object{"command": "touch written"})
		b.say("It is about walruses.")
		contains(t, ask.wait(), "walruses")
		lacks(t, b.run("git", "status", "--porcelain"), "written")
	})
}

// A key in a variable is all that a new user may have.
func TestOpenCodeWithNoSettingsFolder(t *testing.T) {
	b := newBox(t)
	b.env = append(b.env, "OPENCODE_CONFIG_CONTENT="+strings.ReplaceAll(b.read("home/.config/opencode/opencode.json"), "\n", ""))
	must(t, os.RemoveAll(b.home+"/.config/opencode"))
	ask := b.start("sub-agy", "ask", "--agent", "opencode", "What is this?")
	b.hear()
	b.say("It is about walruses.")
	contains(t, ask.wait(), "walruses")
}

func TestOpenCodeFindsItsLoginInMovedFolders(t *testing.T) {
	b := newBox(t)
	b.env = append(b.env, "XDG_CONFIG_HOME="+b.home+"/conf", "XDG_DATA_HOME="+b.home+"/data")
	b.write("home/conf/opencode/opencode.json", strings.Replace(b.read("home/.config/opencode/opencode.json"), `, "apiKey": "dummy-key"`, "", 1))
	b.write("home/data/opencode/auth.json", `{"mock": {"type": "api", "key": "stored-dummy-key"}}`)
	ask := b.start("sub-agy", "ask", "--agent", "opencode", "What is this?")
	b.hear()
	contains(t, b.open.authorization, "stored-dummy-key")
	b.say("It is about walruses.")
	contains(t, ask.wait(), "walruses")
}

// Run from a subfolder, an agent must still reach the rest of the tree with its own tools.
func TestPresetWritesAboveItsFolder(t *testing.T) {
	eachPreset(t, func(t *testing.T, b *box, agent []string) {
		b.write("project/sub/a.txt", "a\n")
		b.run("git", "add", ".")
		b.run("git", "commit", "-q", "-m", "Add a folder")
		b.write("plan.md", "---\nchecks: grep -qx made ../hello.txt\n---\nMake ../hello.txt\n")
		run := b.start(append([]string{"-C", "sub"}, subAgy("run", agent, "--plan", b.dir+"/plan.md", "--wait")...)...)
		b.hear()
		file := find(t, b.shell(`echo "top=$(dirname "$PWD")"`), `top=(/\S+)`)[0] + "/hello.txt"
		write := map[string][2]string{"opencode": {"write", "filePath"}, "qwen": {"write_file", "file_path"}, "kimi": {"Write", "path"}}[agent[1]]
		b.use(write[0], object{write[1]: file, "content": "made\n"})
		b.deliver(madeTheFile)
		find(t, run.wait(), `"verdict": ?"(pass)"`)
	})
}

// With no preset to take its tools away, only our answers keep it from writing.
func TestAnyACPAgentIsRefusedInAReadOnlyJob(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"gemini": "['gemini', '--acp', '--skip-trust', '--model', 'flash']",
		"qwen":   "['qwen', '--acp', '--bare', '--approval-mode', 'default', '--auth-type', 'openai', '--model', 'mock']",
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.env = append(b.env, "OPENAI_API_KEY=dummy-key", "OPENAI_BASE_URL="+b.url+"/v1")
			b.configure("sandbox = 'off'\n[agents.mine]\nacp = " + command + "\n")
			ask := b.start("sub-agy", "ask", "--agent", "mine", "What is this?")
			b.hear()
			b.shell("touch written")
			b.say("It is about walruses.")
			contains(t, ask.succeed(nil), "walruses")
			contains(t, b.run("sub-agy", "tail", b.jobs()[0].ID, "--raw", "--no-follow"), "session/request_permission")
			lacks(t, b.run("git", "status", "--porcelain"), "written")
		})
	}
}
