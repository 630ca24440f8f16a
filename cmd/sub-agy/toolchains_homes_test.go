//go:build toolchains

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// publish makes, in the current folder, a package named dep for each kind of registry at $REGISTRY.
const publish = `mkdir -p package npm/dep/- simple/dep dep-1.0.0/src dep-1.0.dist-info cargo/3/d
echo '{"name":"dep","version":"1.0.0"}' > package/package.json; echo 'module.exports = "original"' > package/index.js
tar czf npm/dep/-/dep-1.0.0.tgz package
digest() { python3 -c "import base64, hashlib, sys; h = hashlib.$1(open('$2', 'rb').read()); print($3)"; }
integrity=sha512-$(digest sha512 npm/dep/-/dep-1.0.0.tgz 'base64.b64encode(h.digest()).decode()')
echo '{"name":"dep","dist-tags":{"latest":"1.0.0"},"time":{"1.0.0":"2020-01-01T00:00:00Z"},"versions":{"1.0.0":{"name":"dep","version":"1.0.0",
	"dist":{"tarball":"'$REGISTRY'/npm/dep/-/dep-1.0.0.tgz","integrity":"'$integrity'",
	"shasum":"'$(digest sha1 npm/dep/-/dep-1.0.0.tgz 'h.hexdigest()')'"}}}}' > npm/dep/index.json

echo 'VALUE = "original"' > dep.py; printf 'Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n' > dep-1.0.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' > dep-1.0.dist-info/WHEEL; touch dep-1.0.dist-info/RECORD
python3 -m zipfile -c simple/dep/dep-1.0-py3-none-any.whl dep.py dep-1.0.dist-info
echo '<a href="dep-1.0-py3-none-any.whl">dep-1.0-py3-none-any.whl</a>' > simple/dep/index.html

printf '[package]\nname = "dep"\nversion = "1.0.0"\n' > dep-1.0.0/Cargo.toml; echo 'pub const VALUE: &str = "original";' > dep-1.0.0/src/lib.rs
tar czf cargo/dep.crate dep-1.0.0; echo '{"dl":"'$REGISTRY'/cargo/{crate}.crate","auth-required":true}' > cargo/config.json
echo '{"name":"dep","vers":"1.0.0","deps":[],"features":{},"cksum":"'$(digest sha256 cargo/dep.crate 'h.hexdigest()')'"}' > cargo/3/d/dep`

// servePrivately gives the world a registry that asks for dummySecret.
func (w *world) servePrivately() {
	dir := filepath.Join(w.dir, "registry")
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != dummySecret && !strings.HasSuffix(r.Header.Get("Authorization"), dummySecret) {
			http.Error(rw, "sign in", http.StatusUnauthorized)
			return
		}
		rw.Header().Set("Cache-Control", "max-age=3600")
		file := filepath.Join(dir, r.URL.Path)
		if index := filepath.Join(file, "index.json"); exists(index) {
			file = index
		}
		http.ServeFile(rw, r, file)
	}))
	w.t.Cleanup(server.Close)
	w.env = append(w.env, "REGISTRY="+server.URL, "TOKEN="+dummySecret)
	w.sh("mkdir ../registry; cd ../registry\n" + publish)
}

// manager is a package manager whose project depends on dep.
type manager struct {
	probe, folder string // folder is among the toolchains, for a version that is not the usual one
	project       string
	install       string
	offline       string // installs from the cache
	show          string // prints dep's value
}

func managers() map[string]manager {
	const (
		node = `echo '{"name":"app","dependencies":{"dep":"1.0.0"}}' > package.json; printf 'node_modules\n.yarn\n.pnp.*\n' > .gitignore
			printf 'registry=%s/npm/\n%s/npm/:_authToken=%s\nalways-auth=true\naudit=false\nupdate-notifier=false\n' $REGISTRY ${REGISTRY#http:} $TOKEN > ~/.npmrc` + "\n"
		berry = `printf 'npmRegistryServer: %s/npm\nnpmAuthToken: %s\nnpmAlwaysAuth: true\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n' $REGISTRY $TOKEN > ~/.yarnrc.yml`
		show  = `node -p 'require("dep")'`
		index = `index=http://me:$TOKEN@${REGISTRY#http://}/simple; echo dep > requirements.txt; echo lib > .gitignore; mkdir -p ~/.config/{pip,uv}` + "\n"
		uv    = "uv pip install -q --target lib -r requirements.txt"
		pip   = "python3 -m pip install -q --disable-pip-version-check --target lib -r requirements.txt"
		value = `PYTHONPATH=lib python3 -Bc 'import dep; print(dep.VALUE)'`
	)
	return map[string]manager{
		"npm":     {"npm --version", "", node, "npm install", "npm ci --offline", show},
		"pnpm":    {"pnpm --version", "", node, "pnpm install", "pnpm install --offline --frozen-lockfile", show},
		"pnpm 10": {"pnpm --version | grep ^10", "pnpm10", node, "pnpm install", "pnpm install --offline --frozen-lockfile", show},
		"yarn 1":  {"yarn --version | grep ^1", "yarn1", node, "yarn install", "yarn install --offline", show},
		"yarn":    {"yarn --version | grep -v ^1", "", node + berry, "yarn install", "yarn install", "yarn " + show},
		"bun":     {"bun --version", "", node, "bun install", "bun install --frozen-lockfile", show},
		"uv":      {"uv --version", "", index + `echo "index-url = '$index'" > ~/.config/uv/uv.toml`, uv, uv + " --offline", value},
		"pip": {
			"python3 -m pip --version", "", index + `printf '[global]\nindex-url = %s\n' $index > ~/.config/pip/pip.conf`, pip,
			"", value, // it always asks the index
		},
		"cargo": {
			"cargo --version", "", `mkdir -p src ~/.cargo; echo target > .gitignore; echo 'fn main() { println!("{}", dep::VALUE) }' > src/main.rs
			printf '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\ndep = { version = "1", registry = "own" }\n' > Cargo.toml
			printf '[registries.own]\nindex = "sparse+%s/cargo/"\ncredential-provider = "cargo:token"\n' $REGISTRY > ~/.cargo/config.toml
			printf '[registries.own]\ntoken = "%s"\n' $TOKEN > ~/.cargo/credentials.toml`,
			"cargo fetch", "cargo fetch --offline", "cargo run -q --offline",
		},
	}
}

func (m manager) world(t *testing.T) *world {
	cache, _ := os.UserCacheDir()
	tools := filepath.Join(cache, "sub-agy-ci/toolchains")
	path := fmt.Sprintf("PATH=%s:%s/bin:%s", filepath.Join(tools, m.folder), tools, os.Getenv("PATH"))
	w := newToolWorld(t, path+"; python3 --version; "+m.probe)
	w.env = append(w.env, path)
	if strings.Contains(m.install, "yarn") { // or root's cache is the machine's
		w.env = append(w.env, "XDG_CACHE_HOME="+filepath.Join(w.dir, "home/.cache"))
	}
	w.servePrivately()
	w.sh(m.project + "\n" + m.install + "; git add -A; git commit -qm project; git clean -qfdx")
	return w
}

func TestAJobStartsFromTheUsersCachesAndCannotSpoilThem(t *testing.T) {
	t.Parallel()
	// spoil patches the dependency wherever the agent can find it.
	const spoil = `grep -Rl '"original"' . "$XDG_CACHE_HOME/.." "$HOME" 2>/dev/null | while read -r file; do
		chmod u+w "$file" || true; text=$(sed s/original/patched/ "$file") && echo "$text" > "$file" || true; done`
	const userFiles = `cd; find . -type f ! -path './.local/state/*' ! -path './agy-trees/*' ! -path './.gemini/*' | sort | xargs cksum`
	for name, m := range managers() {
		if m.offline == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := m.world(t)
			before := w.sh(userFiles)
			use := m.offline + " >&2 && " + m.show + " | grep -x original"
			id := w.start(scripted("", "("+use+") >$SHARED/agent 2>&1 && touch worked || cp $SHARED/agent failed\n"+spoil), "--check=cat failed || "+use+" && test -e worked", "--max-repairs=0")
			w.must(nil, "watch", id)
			w.passes(id, "worked")
			if after := w.sh(userFiles); after != before {
				t.Errorf("the user's files were:\n%s\nand are:\n%s", before, after)
			}
		})
	}
}

func TestSetupReachesAPrivateRegistryAndNobodyElseHasItsToken(t *testing.T) {
	t.Parallel()
	for name, m := range managers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := m.world(t)
			w.sh(`(cd; rm -rf .cache .npm .local/share .yarn .bun .cargo/registry); echo "setup = ['` + m.install + `']" > .subagy.toml; git add -A; git commit -qm setup`)
			// The pattern does not match itself, in a prompt.
			look := fmt.Sprintf(`{ env; grep -Rah '' ~ "${XDG_CACHE_HOME:-/none}/.." 2>/dev/null || true; } | { ! grep -a '%s[-]%s'; }`, dummySecret[:5], dummySecret[6:])
			use := m.show + " | grep -x original && " + look
			id := w.start(scripted("", "("+use+") >$SHARED/agent 2>&1 && touch worked || cp $SHARED/agent failed"), "--check=cat failed || "+use+" && test -e worked", "--max-repairs=0")
			w.must(nil, "watch", id)
			w.passes(id, "worked")
		})
	}
}
