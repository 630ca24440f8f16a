package environment

import "testing"

func TestOnlyASetupThatInstallsTheProjectStandsInForOurInstall(t *testing.T) {
	for manager, lines := range map[string]map[string]bool{
		"npm":   {"npm ci": true, "npm install --no-audit && make": true, "npm ci >log": true, "command -v npm": false, "npm install -g tool": false, "npm i tool": false, "npm run build": false, "npm i --no-save tool": false, "cd docs && npm ci": false, "npm ci --prefix=docs": false},
		"pnpm":  {"corepack pnpm install --frozen-lockfile": true, "corepack enable pnpm": false, "npm install -g pnpm": false},
		"yarn":  {"yarn": true, "yarn --immutable": true, "yarn build": false, "which yarn": false},
		"pip":   {".venv/bin/pip3 install -r requirements.txt": false, "python -m pip install -e '.[test]'": true, "pip install pre-commit": false},
		"uv":    {"uv sync --all-extras": true, "pip install uv": false},
		"conda": {"conda env update -f environment.yml": true, "conda install make": false},
	} {
		for line, want := range lines {
			if got := (install{Command: Command{Dir: "."}, manager: manager, needs: "."}).doneBy(line); got != want {
				t.Errorf("for %s, %s: %v", manager, line, got)
			}
		}
	}
}

func TestASetupStandsInOnlyForTheManifestThatItNames(t *testing.T) {
	web, dev := install{Command: Command{Dir: "web"}, manager: "npm"}, install{Command: Command{Dir: "."}, manager: "pip", needs: "api/requirements-dev.txt"}
	for _, c := range []struct {
		install
		line string
		want bool
	}{
		{web, "cd web && npm ci", true},
		{web, "npm --prefix ./web ci", true},
		{web, "npm ci && npm run build:web", false},
		{dev, "cd api; .venv/bin/pip3 install -r requirements-dev.txt", true},
		{dev, "pip install -r api/requirements.txt", false},
	} {
		if got := c.doneBy(c.line); got != c.want {
			t.Errorf("%s: %v", c.line, got)
		}
	}
}
