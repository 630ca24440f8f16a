package environment

import "testing"

func TestOnlyASetupThatInstallsTheProjectStandsInForOurInstall(t *testing.T) {
	for manager, lines := range map[string]map[string]bool{
		"npm":   {"npm ci": true, "npm install --no-audit && make": true, "npm ci >log": true, "command -v npm": false, "npm install -g tool": false, "npm i tool": false, "npm run build": false},
		"pnpm":  {"corepack pnpm install --frozen-lockfile": true, "corepack enable pnpm": false, "npm install -g pnpm": false},
		"yarn":  {"yarn": true, "yarn --immutable": true, "yarn build": false, "which yarn": false},
		"pip":   {".venv/bin/pip3 install -r requirements.txt": true, "python -m pip install -e '.[test]'": true, "pip install pre-commit": false},
		"uv":    {"uv sync --all-extras": true, "pip install uv": false},
		"conda": {"conda env update -f environment.yml": true, "conda install make": false},
	} {
		for line, want := range lines {
			if got := (install{Command: Command{Dir: "."}, manager: manager}).doneBy(line); got != want {
				t.Errorf("for %s, %s: %v", manager, line, got)
			}
		}
	}
}
