package home

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/detect"

	"github.com/bmatcuk/doublestar/v4"
)

// A cache is a folder of the user's from which one in a private home is seeded.
// The private one gets real folders, and in them links to the user's files,
// which a job can read and replace but not change. Patterns are relative to it.
type cache struct {
	tool  string // that a project must use for it to be seeded; "" is any
	name  string
	copy  string // files that are rewritten in place, such as indexes
	whole string // folders that get one link each, since tools copy from them or refuse a linked file
	unit  string // folders that are seeded and removed all at once, since a tool would not notice a missing file
	skip  string
	best  int // if set, only so many files are seeded: those that have served the longest
}

var caches = []cache{
	// Archives, and not unpacked modules, in which go:embed refuses a link.
	{tool: "go", name: "go/pkg/mod/cache/download", copy: "**/list"},
	{tool: "go", name: "go/bin"},

	{tool: "node", name: ".npm/_cacache", copy: "index-*/**", skip: "{tmp,_lastverified}"},
	{tool: "node", name: ".cache/node/corepack", copy: "*.json", whole: "v*/*/*"},
	{tool: "node", name: ".cache/node-gyp", whole: "*"},
	{tool: "pnpm", name: pnpmStore, copy: "*/*.db{,-wal}", skip: "*/{tmp,projects,links,*-shm}"},
	{tool: "pnpm", name: ".cache/pnpm", copy: "**/*.{jsonl,db}", skip: "dlx"},
	{tool: "pnpm", name: ".local/share/pnpm/.tools", whole: "{pnpm,@pnpm*}/*"},
	{tool: "yarn", name: ".cache/yarn", whole: "v*/*", skip: "v*/.tmp"},
	{tool: "yarn", name: ".yarn/berry", skip: "{index,telemetry.json}"},
	{tool: "bun", name: ".bun/install/cache", whole: "{,@*/}?*@*", skip: ".tmp"},

	{tool: "cargo", name: ".cargo/registry/cache"},
	{tool: "cargo", name: ".cargo/registry/index", copy: "*/{config.json,.cache/**,.git/{HEAD,FETCH_HEAD,config,packed-refs,refs/**},.last-updated}"},
	{tool: "cargo", name: ".cargo/git/db", copy: "*/{HEAD,FETCH_HEAD,config,packed-refs,refs/**,objects/**}"}, // Cargo's clones leave out links
	{tool: "cargo", name: ".cargo/bin"},

	{tool: "python", name: ".cache/pip", skip: "selfcheck"},
	{tool: "python", name: ".cache/uv", unit: "archive-*/*", skip: "{sdists-*/**/src,builds-*,environments-*,interpreter-*,git-*,.*,*/.git,CACHEDIR.TAG}"},
	{tool: "python", name: ".cache/pypoetry/artifacts"},
	{tool: "python", name: ".cache/pypoetry/cache", copy: "**"},

	{tool: "maven", name: ".m2/repository", copy: "**/{_remote.repositories,maven-metadata*,*.properties,*.lastUpdated,*-SNAPSHOT*}", skip: ".locks"},
	{tool: "maven", name: ".m2/wrapper", whole: "dists/*/*"},
	{tool: "gradle", name: ".gradle/wrapper", whole: "dists/*/*/*"},
	{tool: "dotnet", name: ".nuget/packages", whole: "*/*"},

	// Browsers for tests.
	{name: ".cache/ms-playwright", whole: "*", skip: "{.links,__dirlock,mcp-*,daemon}"}, // those are profiles, with cookies
	{name: ".cache/puppeteer", whole: "*/*"},
	{name: ".cache/Cypress", whole: "*"},
	{name: ".cache/selenium", copy: "*.json", whole: "*/*/*"},

	// Last, since it only saves time. Its keys hold paths, so only the standard library is
	// of use elsewhere, and that is what a cache gets first and goes on using.
	{tool: "go", name: ".cache/go-build", copy: "*/*-a", skip: "{*.txt,README,fuzz}", best: 20_000},
}

// isLock also picks out files that are still being written. Neither kind is seeded.
func isLock(name string) bool {
	return slices.Contains([]string{".lock", ".lck", ".partial", ".part", ".tmp"}, path.Ext(name))
}

func matches(pattern, name string) bool {
	return pattern != "" && doublestar.MatchUnvalidated(pattern, name)
}

// cacheSources lists the user's caches, which a job reads through links.
func (u User) cacheSources() []string {
	sources := append(u.condaCaches(), u.path(".gradle/caches/modules-2"))
	for _, c := range caches {
		sources = append(sources, u.path(c.name))
	}
	return slices.DeleteFunc(sources, func(source string) bool { return !exists(source) })
}

func (u User) condaCaches() []string {
	dirs := []string{u.path(".conda/pkgs")}
	for _, root := range u.condaRoots() {
		dirs = append(dirs, filepath.Join(root, "pkgs"))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !exists(dir) })
}

// findManifests returns those in the top few levels of a project, nearest the top first.
func findManifests(top string) (files []string) {
	const mostFolders, deepest = 200, 3
	queue := []string{"."}
	for i := 0; i < min(len(queue), mostFolders); i++ {
		entries, _ := os.ReadDir(filepath.Join(top, queue[i]))
		for _, entry := range entries {
			switch name := path.Join(queue[i], entry.Name()); {
			case detect.IsManifest(name):
				files = append(files, name)
			case entry.IsDir() && strings.Count(name, "/") < deepest && entry.Name()[0] != '.' &&
				!slices.Contains([]string{"node_modules", "vendor", "target", "venv", "testdata"}, entry.Name()):
				queue = append(queue, name)
			}
		}
	}
	return files
}
