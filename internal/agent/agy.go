package agent

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"subagy/internal/config"
	"subagy/internal/job"
)

const (
	agyOldest = "1.4.10" // the first with --settings
	agyState  = ".gemini/antigravity-cli"

	// agy silently cuts a prompt at about 191,000 bytes.
	agyMaxPrompt = 150_000
	// Only this spelling stops it from replacing its own binary during a run.
	agyNoUpdate = "AGY_CLI_DISABLE_AUTO_UPDATE=true"
)

var agyProgram = program{
	name: "agy",
	install: "sub-agy needs agy " + agyOldest + " or later. Run `agy update`, or install it with " +
		"`curl -fsSL https://antigravity.google/cli/install.sh | bash`; agy_bin in your config can name its path.",
	signIn: "Run `agy` once to sign in, and check that your keyring is unlocked. With an API key, check GEMINI_API_KEY " +
		`and that agy's settings have "modelProvider": "gemini".`,
	models: "`agy models` lists the models of your account.",
}

// googleEnv is how Google's programs sign in without a stored login, and how
// they reach the keyring that holds one.
var googleEnv = []string{
	"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GOOGLE_GENAI_*",
	"GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
}

// agy is the adapter for Google's Antigravity CLI.
type agy struct{}

// Needs leaves the rest of ~/.gemini read-only, since it holds hooks.
func (agy) Needs() Needs {
	return Needs{
		Env:   append([]string{"AGY_*"}, googleEnv...),
		Dirs:  append(inHome(agyState, ".gemini/config/projects"), keychain()...),
		Reads: append(cloudLogin("AGY_ADC_AUTH"), inHome(".gemini", ".config/antigravity", sharedInstructions)...),
	}
}

func (agy) Quota(model string) string {
	if model = strings.ToLower(model); strings.HasPrefix(model, "claude") || strings.HasPrefix(model, "gpt") {
		return "agy/claude-gpt"
	}
	return "agy/gemini"
}

func (agy) Validate(model, effort string) error {
	if err := agyProgram.validate(model, effort, config.Efforts...); err != nil {
		return err
	}
	for _, suffix := range config.Efforts {
		if base, ok := strings.CutSuffix(model, "-"+suffix); ok && effort != "" && effort != suffix {
			return job.Errorf(job.ExitUsage, "model %s already sets the effort, which conflicts with %s", model, effort).
				Hintf("Leave the effort out, or use the model %s.", base)
		}
	}
	return nil
}

func (a agy) Begin(req Request) (Launch, Stream, error) {
	if err := req.check(a); err != nil {
		return Launch{}, nil, err
	}
	schema, err := simplify(req.Schema, keepOptional)
	if err != nil {
		return Launch{}, nil, err
	}
	stdin, err := agyInput(&req)
	if err != nil {
		return Launch{}, nil, err
	}
	args := flags{
		"--input-format", "stream-json", "--output-format", "stream-json",
		"--dangerously-skip-permissions", "--disable-slash-commands",
		"--add-dir", req.Root, // without it, agy may work in a scratch folder of its own
		"--settings", agySettings(&req),
		"--print-timeout", req.Timeout.String(),
	}
	if req.Scratch != "" {
		args.add("--log-file", filepath.Join(req.Scratch, "agy.log"))
	}
	args.set("--json-schema", schema)
	args.set("--model", req.Model)
	args.set("--effort", req.Effort)
	args.set("--conversation", req.Conversation)
	args.add("-p=")
	launch := Launch{Args: args, Env: []string{agyNoUpdate}, Stdin: stdin, SelfTimed: req.Timeout > 0, Announces: true}
	return launch, newAgyStream(req), nil
}

// agyInput is the one turn that agy reads from stdin.
func agyInput(req *Request) (string, error) {
	prompt := req.Prompt
	if len(prompt) > agyMaxPrompt {
		path, err := req.save("prompt-*.md", prompt)
		if err != nil {
			return "", err
		}
		prompt = render("pointer.md", path)
	}
	content, err := json.Marshal(prompt)
	return `{"event":"user","message":{"content":` + string(content) + "}}\n", err
}

// agySettings overrides the user's settings for one run.
func agySettings(req *Request) string {
	settings := `{"agentMode":""`
	if req.Confined {
		settings += `,"enableTerminalSandbox":false`
	}
	if req.ReadOnly { // plan mode still writes, and so does the shell if only write_file is denied
		settings += `,"permissions":{"deny":["write_file(*)","command(*)","mcp(*)","execute_url(*)"]}`
	}
	return settings + "}"
}
