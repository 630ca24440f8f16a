package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/job"
)

var geminiProgram = program{
	name:    "gemini",
	install: "Install or update Gemini CLI with `npm install -g @google/gemini-cli`.",
	signIn:  "Run `gemini` once to choose how it signs in. With an API key, check GEMINI_API_KEY.",
	models:  "Use pro, flash, or a name from `/model` in Gemini CLI.",
}

// geminiReadOnly is a policy, because in every approval mode the model can
// unlock writing by entering plan mode and leaving it.
const geminiReadOnly = `[[rule]]
toolName = ["write_file", "replace", "run_shell_command", "enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 999
`

// gemini is the adapter for Gemini CLI.
type gemini struct{}

// Needs takes the folder ~/.gemini, since it hangs unless it can make files there.
func (gemini) Needs() Needs {
	home := filepath.Join(stateDir("GEMINI_CLI_HOME", "."), ".gemini")
	return Needs{
		Env:  append([]string{"GEMINI_CLI_HOME", "GEMINI_MODEL"}, googleEnv...),
		Dirs: within(home, "."),
		Settings: within(home, "settings.json", "trustedFolders.json", "trusted_hooks.json", ".env", "GEMINI.md", "system.md",
			"policies", "hooks", "commands", "agents", "skills", "extensions", "config", "antigravity-cli"), // the last two are agy's
		Reads: append(cloudLogin("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_CLOUD_LOCATION"), inHome(sharedInstructions)...),
	}
}

// Quota is by model, as Gemini's limits are.
func (gemini) Quota(model string) string { return "gemini/" + cmp.Or(model, "auto") }

// Validate lets the aliases pro and flash through, for Gemini CLI resolves
// them to the newest models that the account has.
func (gemini) Validate(model, effort string) error { return geminiProgram.validate(model, effort) }

func (g gemini) Begin(req Request) (Launch, Stream, error) {
	if err := req.check(g); err != nil {
		return Launch{}, nil, err
	}
	prompt, err := req.promptWithSchema()
	if err != nil {
		return Launch{}, nil, err
	}
	args := flags{"-o", "stream-json", "--skip-trust"}
	if req.ReadOnly {
		policy, err := req.save("policy-*.toml", geminiReadOnly)
		if err != nil {
			return Launch{}, nil, err
		}
		args.add("--approval-mode", "default", "--policy", policy)
	} else {
		args.add("--approval-mode", "yolo")
	}
	if req.Dir != req.Root {
		args.add("--include-directories", req.Root)
	}
	args.set("-m", req.Model)
	args.set("--resume", req.Conversation)
	launch := Launch{Args: args, Stdin: escapeMentions(prompt), Announces: true}
	if req.Confined {
		launch.Env = []string{"GEMINI_SANDBOX=false"}
	}
	return launch, &geminiStream{newRecord(&geminiProgram, req)}, nil
}

// escapeMentions keeps Gemini CLI from taking @word for a file, which it would
// inline, after rewriting the word as any path that contains it. It has no
// switch for that and leaves the backslashes in, so the model is told of them.
func escapeMentions(prompt string) string {
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	return render("escaped.md", strings.ReplaceAll(prompt, "@", `\@`))
}

type geminiLine struct {
	Type       string    `json:"type"`
	Session    string    `json:"session_id"`
	Role       string    `json:"role"`
	Content    string    `json:"content"`
	Message    string    `json:"message"`
	Tool       string    `json:"tool_name"`
	Call       string    `json:"tool_id"`
	Parameters toolInput `json:"parameters"`
	Status     string    `json:"status"`
	Error      apiError  `json:"error"`
	Stats      struct {
		geminiTokens
		Models map[string]geminiTokens `json:"models"`
	} `json:"stats"`
}

type geminiTokens struct {
	Total  int64 `json:"total_tokens"` // includes thinking, which has no figure of its own
	Input  int64 `json:"input_tokens"` // includes Cached
	Cached int64 `json:"cached"`
	Output int64 `json:"output_tokens"`
}

type geminiStream struct{ record }

func (s *geminiStream) Line(text []byte) []job.Event {
	var line geminiLine
	if s.answered || !decode(text, &line) {
		return nil
	}
	switch line.Type {
	case "init":
		s.start(line.Session)
	case "message":
		if line.Role == "assistant" {
			s.emit(s.words.add(line.Content)...)
		}
	case "tool_use":
		s.call(line.Call, line.Tool, line.Parameters)
	case "tool_result":
		if line.Status == "success" {
			s.called(line.Call, "")
		} else {
			s.called(line.Call, cmp.Or(line.Error.Message, "failed"))
		}
	case "error":
		s.warning = tidy(line.Message)
	case "result":
		t := line.Stats
		thinking := max(0, t.Total-t.Input-t.Output)
		s.spend(job.Usage{Input: t.Input - t.Cached, CacheRead: t.Cached, Output: t.Output + thinking, Thinking: thinking})
		s.useModels(t.Models)
		s.emit(s.words.stop()...)
		s.deliver(s.words.object)
		s.finish(line.Status != "success", line.Error.Message)
	}
	return s.flush()
}

// useModels leaves out the small model that routes requests, unless it was
// the only one, so that routing does not count as a fallback.
func (s *geminiStream) useModels(models map[string]geminiTokens) {
	for _, name := range slices.Sorted(maps.Keys(models)) {
		if len(models) == 1 || models[name].Total > 0 && !strings.Contains(name, "-lite") {
			s.useModel(name)
		}
	}
}
