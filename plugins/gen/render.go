package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"subagy/plugins"
)

const outDir = "plugins/hosts"

// host is what a template knows of the program that it is rendered for.
type host struct {
	Claude, Codex, Kimi, Portable bool

	Dir string // in a manifest: the plugin's folder, as seen from there
}

func (host) Version() string { return plugins.Version }

func (host) Description() string {
	return "Delegate plans to background workers whose results are checked, and get second opinions from other models"
}

// Invoke is what the user types to call a command.
func (h host) Invoke(command string) string {
	if h.Codex {
		return "$subagy:" + command
	}
	return "/subagy:" + command
}

func (h host) at(dir string) host {
	h.Dir = dir
	return h
}

// renderer gathers the generated files, and the errors met on the way.
type renderer struct {
	source fs.FS
	parts  *template.Template
	files  map[string]string
	err    error
}

// render returns every generated file by its path in the repository.
func render(source fs.FS) (map[string]string, error) {
	r := &renderer{source: source, parts: template.New(""), files: map[string]string{}}
	for _, name := range r.list("parts") {
		_, err := r.parts.New(name).Parse(strings.TrimSpace(r.read("parts/" + name + ".md")))
		r.err = errors.Join(r.err, err)
	}
	claude, codex, kimi := host{Claude: true}, host{Codex: true}, host{Kimi: true}
	put := func(name, text string) { r.files[path.Join(outDir, name)] = text }

	for _, name := range r.list("commands") {
		file := "commands/" + name + ".md"
		put("claude/"+file, r.prompt(file, claude, ""))
		put("kimi/"+file, r.prompt(file, kimi, ""))
		put("codex/skills/"+name+"/SKILL.md", r.prompt(file, codex, name))
	}
	for dir, h := range map[string]host{"claude": claude, "codex": codex, "kimi": kimi} {
		put(dir+"/skills/delegate/SKILL.md", r.prompt("delegate.md", h, "delegate"))
		put(dir+"/hooks/hook.sh", strings.Replace(r.read("hook.sh"), "\n", "\n# Code generated from plugins/source/hook.sh. DO NOT EDIT.\n", 1))
		put(dir+"/."+dir+"-plugin/plugin.json", r.expand("manifests/plugin.json", h.at(".")))
	}
	put("skill/SKILL.md", r.prompt("delegate.md", host{Portable: true}, "sub-agy"))

	// These run the launcher directly. Given to sh, a launcher that an update
	// has removed would exit 2, and block every stop of a running session.
	put("claude/hooks/hooks.json", r.read("manifests/hooks.json"))
	put("codex/hooks/hooks.json", r.read("manifests/hooks.json"))

	// The repository and the embedded folder are both marketplaces.
	for root, prefix := range map[string]string{".": "./" + outDir, outDir: "."} {
		r.files[path.Join(root, ".claude-plugin/marketplace.json")] = r.expand("manifests/marketplace.json", claude.at(prefix+"/claude"))
		r.files[path.Join(root, ".agents/plugins/marketplace.json")] = r.expand("manifests/marketplace.json", codex.at(prefix+"/codex"))
	}
	// Kimi Code takes a whole repository as one plugin.
	r.files[".kimi-plugin/plugin.json"] = r.expand("manifests/plugin.json", kimi.at("./"+outDir+"/kimi"))
	return r.files, r.err
}

func (r *renderer) read(name string) string {
	data, err := fs.ReadFile(r.source, name)
	r.err = errors.Join(r.err, err)
	return string(data)
}

// list names the prompts in dir, without their extension.
func (r *renderer) list(dir string) (names []string) {
	entries, err := fs.ReadDir(r.source, dir)
	r.err = errors.Join(r.err, err)
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".md"))
	}
	return names
}

func (r *renderer) expand(name string, h host) string {
	var out strings.Builder
	t, err := template.Must(r.parts.Clone()).New(name).Parse(r.read(name))
	if err == nil {
		err = t.Execute(&out, h)
	}
	r.err = errors.Join(r.err, err)
	return out.String()
}

// prompt renders a command, or a skill if it is given a skill's name, with the
// front matter that the host wants.
func (r *renderer) prompt(file string, h host, skill string) string {
	head, body, ok := strings.Cut(strings.TrimPrefix(r.expand(file, h), "---\n"), "\n---\n")
	if !ok {
		r.err = errors.Join(r.err, fmt.Errorf("%s has no front matter", file))
	}
	lines := strings.Split(head, "\n")
	if skill != "" {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "argument-hint:") })
		lines = slices.Insert(lines, 0, "name: "+skill)
	}
	if h.Claude {
		lines = append(lines, "allowed-tools: "+strings.Join(allowedTools(body), ", "))
	}
	return "---\n" + strings.Join(lines, "\n") + "\n---\n" + body
}

var subcommand = regexp.MustCompile("(?m)(?:^|`)sub-agy (land --branch|[a-z-]+)")

// usersOwn are the subcommands that a prompt suggests to the user, or runs only on their word.
var usersOwn = []string{"accept", "cleanup", "land"}

// allowedTools is what Claude Code may do unasked while it follows a prompt:
// the subcommands that the prompt tells it to run, and writing their input.
func allowedTools(body string) (tools []string) {
	for _, match := range subcommand.FindAllStringSubmatch(body, -1) {
		if !slices.Contains(usersOwn, match[1]) {
			tools = append(tools, "Bash(sub-agy "+match[1]+":*)")
		}
	}
	const mktemp = "mktemp -d /tmp/sub-agy.XXXXXX"
	if strings.Contains(body, mktemp) {
		tools = append(tools, "Bash("+mktemp+")", "Edit(//tmp/sub-agy.*/**)", "Edit(//private/tmp/sub-agy.*/**)")
	}
	slices.Sort(tools)
	return slices.Compact(tools)
}
