package agent

import (
	"crypto/rand"
	"os"
	"slices"
)

// openCodeDir is OpenCode's folder in one of the XDG base folders.
func openCodeDir(variable, usual string) []string {
	return within(stateDir(variable, usual), "opencode")
}

var openCode = acpAgent{
	program: &program{
		name:    "opencode",
		install: "Install or update OpenCode with `npm install -g opencode-ai`.",
		signIn:  "Run `opencode auth login`. If your provider's key is in a variable, name that in env_pass in your config.",
		models:  "`opencode models` lists them, as PROVIDER/MODEL.",
	},
	// Its settings stay read-only, since they hold plugins, and its cache of programs is the job's own.
	needs: func() Needs {
		return Needs{
			Env: []string{
				"OPENCODE_API_KEY", "OPENCODE_CONFIG*", "OPENCODE_DISABLE_*", "OPENCODE_ENABLE_*", "OPENCODE_EXPERIMENTAL*", "OPENCODE_MODELS_*",
				"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY",
			},
			Dirs: slices.Concat(openCodeDir("XDG_DATA_HOME", ".local/share"), openCodeDir("XDG_STATE_HOME", ".local/state")),
			Reads: slices.Concat(openCodeDir("XDG_CONFIG_HOME", ".config"), named("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
				inHome(".opencode", ".claude/CLAUDE.md", ".claude/skills", sharedInstructions)),
		}
	},
	launch: func(req *Request) (Launch, error) {
		for _, dir := range openCodeDir("XDG_CONFIG_HOME", ".config") {
			_ = os.MkdirAll(dir, 0o700) // it crashes if it has to make this and may not
		}
		// It also serves its API on a local port, to anyone unless it has a password.
		env := []string{"OPENCODE_DISABLE_AUTOUPDATE=true", "OPENCODE_SERVER_PASSWORD=" + rand.Text()}
		if req.ReadOnly { // it asks for nothing unless told to
			env = append(env, `OPENCODE_PERMISSION={"*":"deny","read":"allow","glob":"allow","grep":"allow","list":"allow","external_directory":"allow"}`)
		}
		return Launch{Args: []string{"acp"}, Env: env}, nil
	},
}

// qwenDefaults turn off the model calls that Qwen Code makes after a turn, for
// a person at its screen. The user's own settings win over them.
const qwenDefaults = `{
  "general": {"enableAutoUpdate": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
  "ui": {"enableFollowupSuggestions": false}
}
`

var qwenCode = acpAgent{
	program: &program{
		name:    "qwen",
		install: "Install or update Qwen Code with `npm install -g @qwen-code/qwen-code`.",
		signIn:  "Run `qwen` and use /auth, or set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL. Name any other key's variable in env_pass in your config.",
		models:  "`/model` in Qwen Code lists them.",
	},
	needs: func() Needs {
		home := stateDir("QWEN_HOME", ".qwen")
		return Needs{
			Env: []string{
				"QWEN_HOME", "QWEN_RUNTIME_DIR", "QWEN_MODEL", "QWEN_API_KEY", "QWEN_BASE_URL", "QWEN_CUSTOM_API_KEY_*", "QWEN_DEFAULT_AUTH_TYPE",
				"QWEN_USAGE_STATISTICS_ENABLED", "OPENAI_*", "DASHSCOPE_API_KEY", "BAILIAN_*",
			},
			Dirs:     append(within(home, "."), named("QWEN_RUNTIME_DIR")...),
			Settings: within(home, "settings.json", "trustedFolders.json", ".env", "QWEN.md", "AGENTS.md", "rules", "hooks", "commands", "agents", "skills", "extensions"),
			Reads:    inHome(sharedInstructions),
		}
	},
	launch: func(req *Request) (Launch, error) {
		for _, dir := range within(stateDir("QWEN_HOME", ".qwen"), "extensions") {
			_ = os.MkdirAll(dir, 0o700) // it crashes if it has to make this and may not
		}
		defaults, err := req.save("settings-*.json", qwenDefaults)
		// Its own default asks a model to approve each command.
		args, unwanted := flags{"--acp", "--approval-mode", "default"}, "ask_user_question,enter_plan_mode,exit_plan_mode"
		if req.ReadOnly {
			unwanted += ",run_shell_command,write_file,edit,notebook_edit"
		}
		args.add("--exclude-tools", unwanted)
		if req.Dir != req.Root {
			args.add("--include-directories", req.Root)
		}
		args.set("--model", req.Model) // the flag takes any that the provider has
		req.Model = ""
		env := []string{"QWEN_CODE_SYSTEM_DEFAULTS_PATH=" + defaults, "QWEN_DISABLE_AUTO_TITLE=1"}
		if req.Confined {
			env = append(env, "QWEN_SANDBOX=false")
		}
		return Launch{Args: args, Env: env}, err
	},
}

var kimiCode = acpAgent{
	program: &program{
		name:    "kimi",
		install: "Install or update Kimi Code with `npm install -g @moonshot-ai/kimi-code`. It needs Node 24.15 or later.",
		signIn:  "Run `kimi login`, or set KIMI_MODEL_NAME and KIMI_MODEL_API_KEY.",
		models:  "`/model` in Kimi Code lists them.",
	},
	// None of the variables that name a planner's own session is passed.
	needs: func() Needs {
		home := stateDir("KIMI_CODE_HOME", ".kimi-code")
		return Needs{
			Env:      []string{"KIMI_CODE_HOME", "KIMI_API_KEY", "KIMI_BASE_URL", "KIMI_CODE_BASE_URL", "KIMI_CODE_OAUTH_HOST", "KIMI_MODEL_*", "KIMI_DISABLE_*"},
			Dirs:     within(home, "."),
			Settings: within(home, "config.toml", "mcp.json", "AGENTS.md", "hooks", "agents", "skills", "plugins"),
			Reads:    inHome(sharedInstructions),
		}
	},
	launch: func(req *Request) (Launch, error) {
		unwanted := "AskUserQuestion,CronCreate"
		if req.ReadOnly { // its settings may say never to ask
			unwanted += ",Bash,Write,Edit"
		}
		return Launch{Args: []string{"acp"}, Env: []string{"KIMI_CODE_NO_AUTO_UPDATE=1", "KIMI_CODE_TOOLS_DISABLED=" + unwanted}}, nil
	},
}
