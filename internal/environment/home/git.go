package home

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/secret"
	"subagy/worktree"
)

// gitSettings is the user's git config as it applies in the checkout, written
// as one file. A link to theirs would get includeIf wrong and show credentials,
// and on Linux it would become unreadable the moment that git replaced it.
type gitSettings struct {
	Stamps   stamps   // of all that it was made from
	Readable []string // other files and programs that git is set to use

	dir, private string
	text         string
	secrets      []secret.Secret
}

func (g gitSettings) config() string { return filepath.Join(g.dir, "config") }

// setupConfig also has the credentials, with which a tool may fetch a private dependency.
func (g gitSettings) setupConfig() string { return g.private + ".config" }

// flattenGit calls git only if a file has changed since the last time.
func (h *Homes) flattenGit(ctx context.Context) (gitSettings, error) {
	repo, user := h.options.Repo, h.user
	name := fmt.Sprintf("git-%.4x", sha256.Sum256(fmt.Append(nil, repo.Root, user.Home, user.path(".config"), user.env.Only([]string{"GIT_CONFIG_*"}))))
	g := gitSettings{dir: filepath.Join(h.sharedDir(), name), private: filepath.Join(h.dir, name)}
	readJSON(g.private+".json", &g)
	text, err := os.ReadFile(g.config())
	if err != nil || len(text) == 0 || len(g.Stamps) == 0 || !g.Stamps.current() {
		if err := g.write(ctx, user, repo); err != nil {
			return g, err
		}
		text, _ = os.ReadFile(g.config())
	}
	full, _ := os.ReadFile(g.setupConfig())
	if g.text = string(text); len(full) > 0 {
		_, g.secrets = secret.Scrub(strings.ReplaceAll(string(full), "extraheader", "authorization"))
	}
	return g, nil
}

func (g *gitSettings) write(ctx context.Context, user User, repo worktree.Repo) error {
	g.Stamps, g.Readable = stamps{}, nil
	g.Stamps.add(user.path(".gitconfig"), user.path(".config/git/config"), filepath.Join(repo.Common, "config"))
	dirs := []string{repo.Root, repo.Common, "/"}
	dir := dirs[slices.IndexFunc(dirs, exists)]
	settings, err := worktree.Settings(context.WithoutCancel(ctx), dir) // a cancelled job's work is still saved
	if err != nil {
		return err
	}

	var clean, credentials strings.Builder
	lists := map[string]string{"core.excludesfile": user.path(".config/git/ignore"), "core.attributesfile": user.path(".config/git/attributes")}
	for _, s := range settings {
		section, _, _ := strings.Cut(s.Key, ".")
		g.Stamps.add(s.File)
		if section == "include" || section == "includeif" {
			g.Stamps.add(user.expand(s.Value, filepath.Dir(s.File)))
		}
		if _, isList := lists[s.Key]; isList && (s.Scope == "global" || s.Scope == "system") {
			lists[s.Key] = user.expand(s.Value, dir)
			continue
		} else if isList || section == "filter" || section == "diff" || section == "merge" || strings.HasSuffix(s.Key, "sslcainfo") {
			for _, path := range user.PathsIn(s.Value) {
				g.Readable = append(g.Readable, user.Installation(path)...)
			}
		}
		switch _, found := secret.Scrub(s.Key + "=" + s.Value); {
		case s.Scope != "global":
			g.Readable = append(g.Readable, s.File)
		case s.Key == "init.templatedir":
			clean.WriteString(gitEntry(s.Key, ""))
		case slices.Contains(droppedGitSettings, section) || slices.Contains(droppedGitSettings, s.Key):
		case len(found) == 0 && !strings.HasSuffix(s.Key, ".extraheader"):
			clean.WriteString(gitEntry(s.Key, s.Value))
		case section == "url" || section == "http":
			credentials.WriteString(gitEntry(s.Key, s.Value))
		}
	}
	for _, key := range []string{"core.attributesfile", "core.excludesfile"} {
		g.Stamps.add(lists[key])
		text, _ := readSmall(lists[key])
		if err := update(filepath.Join(g.dir, key), text); err != nil {
			return err
		}
		clean.WriteString(gitEntry(key, filepath.Join(g.dir, key)))
	}
	if credentials.Len() == 0 {
		os.Remove(g.setupConfig())
	} else if err := update(g.setupConfig(), clean.String()+credentials.String()); err != nil {
		return err
	}
	g.Readable = append(g.Readable, withoutCredentials(settings)...)
	g.Readable = slices.Compact(slices.Sorted(slices.Values(g.Readable)))
	return cmp.Or(update(g.config(), clean.String()), writeJSON(g.private+".json", g))
}

// withoutCredentials lists the files of the user's own config that hold none.
// An agent keeps the user's HOME, and libgit2, which Cargo uses, looks for them
// there whatever GIT_CONFIG_GLOBAL says. It opens no repository if one is closed to it.
func withoutCredentials(settings []worktree.Setting) (files []string) {
	private := map[string]bool{}
	for _, s := range settings {
		if s.Scope == "global" {
			private[s.File] = private[s.File] || holdsCredential(s)
		}
	}
	for file, closed := range private {
		text, err := readSmall(file)
		if _, found := secret.Scrub(text); !closed && err == nil && len(found) == 0 { // a comment may hold one
			files = append(files, file)
		}
	}
	return files
}

func holdsCredential(s worktree.Setting) bool {
	key, aboutHelper := strings.CutPrefix(s.Key, "credential.")
	_, found := secret.Scrub(key + "=" + s.Value)
	return len(found) > 0 || strings.HasSuffix(key, ".extraheader") || strings.HasSuffix(key, ".smtppass") || aboutHelper && strings.Contains(s.Value, "password")
}

// droppedGitSettings are the sections and keys that need what a job cannot read.
var droppedGitSettings = strings.Fields(`
	include includeif credential sendemail maintenance trace2 commit.gpgsign tag.gpgsign tag.forcesignannotated
	commit.template core.hookspath core.fsmonitor blame.ignorerevsfile mailmap.file`)

func gitEntry(key, value string) string {
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
	}
	section, rest, _ := strings.Cut(key, ".")
	if dot := strings.LastIndexByte(rest, '.'); dot >= 0 {
		section, rest = section+" "+quote(rest[:dot]), rest[dot+1:]
	}
	return fmt.Sprintf("[%s]\n\t%s = %s\n", section, rest, quote(value))
}
