package detect

import (
	"cmp"
	"path"
	"strings"
)

// manifests gives the tool that reads each file that says what to install, by its name or else its ending.
var manifests = map[string]string{
	"go.mod": "go", "go.work": "go", "go.sum": "go",
	"package.json": "node", "package-lock.json": "node", "npm-shrinkwrap.json": "node", ".npmrc": "node",
	"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", ".pnpmfile.cjs": "pnpm",
	"yarn.lock": "yarn", ".yarnrc": "yarn", ".yarnrc.yml": "yarn",
	"bun.lock": "bun", "bun.lockb": "bun", "bunfig.toml": "bun",
	"Cargo.toml": "cargo", "Cargo.lock": "cargo",
	"pyproject.toml": "python", "setup.py": "python", "setup.cfg": "python", "tox.ini": "python",
	"uv.lock": "python", "poetry.lock": "python", "Pipfile": "python", "Pipfile.lock": "python",
	"environment.yml": "conda", "environment.yaml": "conda",
	"pom.xml": "maven", "gradlew": "gradle", "build.gradle": "gradle", "build.gradle.kts": "gradle",
	"Gemfile": "bundler", "Gemfile.lock": "bundler", "composer.json": "composer", "composer.lock": "composer", "mix.exs": "mix",
	"Package.swift": "swift", ".sln": "dotnet", ".csproj": "dotnet",
}

// ToolOf returns the tool whose manifest a file is, or "".
func ToolOf(file string) string {
	if IsRequirements(file) {
		return "python"
	}
	return cmp.Or(manifests[path.Base(file)], manifests[path.Ext(file)])
}

// IsManifest reports whether a file is one that says what to install.
func IsManifest(file string) bool { return ToolOf(file) != "" }

// IsRequirements reports whether a file is a list of packages for pip.
func IsRequirements(file string) bool {
	return path.Ext(file) == ".txt" && (strings.Contains(path.Base(file), "requirements") || path.Base(path.Dir(file)) == "requirements")
}
