//go:build toolchains

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// registry serves two made-up packages, first and second, to every package
// manager. Each holds a number, which is 1 for first and 2 for second.
type registry struct {
	url    string
	files  map[string][]byte
	closed atomic.Bool // so that a job which should need nothing of it shows that it does
}

func newRegistry(t *testing.T) *registry {
	r := &registry{files: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		file, ok := r.files[req.URL.Path]
		if !ok || r.closed.Load() {
			http.NotFound(w, req)
			return
		}
		if bytes.HasPrefix(file, []byte("{")) {
			w.Header().Set("Content-Type", "application/json")
		}
		_, _ = w.Write(file)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	for i, name := range []string{"first", "second"} {
		r.addNpm(t, name, i+1)
		r.addWheel(t, name, i+1)
		r.addModule(t, name, i+1)
		r.addCrate(t, name, i+1)
	}
	return r
}

func (r *registry) put(path, format string, args ...any) {
	r.files[path] = fmt.Appendf(nil, format, args...)
}

func (r *registry) addNpm(t *testing.T, name string, number int) {
	manifest := fmt.Sprintf(`"name": %q, "version": "1.0.0", "bin": {%[1]q: "bin.js"}`, name)
	archive := tarball(t, map[string]string{
		"package/package.json": "{" + manifest + "}", "package/index.js": fmt.Sprint("module.exports = ", number), "package/bin.js": "#!/usr/bin/env node\n",
	})
	file, sum := fmt.Sprintf("/npm/%s/-/%[1]s-1.0.0.tgz", name), sha512.Sum512(archive)
	r.files[file] = archive
	r.put("/npm/"+name, `{"name": %q, "dist-tags": {"latest": "1.0.0"}, "time": {"1.0.0": "2020-01-01T00:00:00.000Z"},
		"versions": {"1.0.0": {%s, "dist": {"tarball": %q, "shasum": "%x", "integrity": "sha512-%s"}}}}`,
		name, manifest, r.url+file, sha1.Sum(archive), base64.StdEncoding.EncodeToString(sum[:]))
}

func (r *registry) addWheel(t *testing.T, name string, number int) {
	info := name + "-1.0.dist-info/"
	archive := zipped(t, map[string]string{
		name + ".py":      fmt.Sprint("N = ", number),
		info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n",
		info + "WHEEL":    "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":   name + ".py,,\n" + info + "METADATA,,\n" + info + "WHEEL,,\n" + info + "RECORD,,\n",
	})
	file := name + "-1.0-py3-none-any.whl"
	r.files["/wheels/"+file] = archive
	r.put("/simple/"+name+"/", `<!DOCTYPE html><html><body><a href="/wheels/%s#sha256=%x">%[1]s</a></body></html>`, file, sha256.Sum256(archive))
}

func (r *registry) addModule(t *testing.T, name string, number int) {
	module := "example.com/" + name
	at, mod := "/go/"+module+"/@v/", "module "+module+"\n"
	r.files[at+"v1.0.0.zip"] = zipped(t, map[string]string{
		module + "@v1.0.0/go.mod": mod, module + "@v1.0.0/n.go": fmt.Sprintf("package %s\n\nconst N = %d\n", name, number),
	})
	r.put(at+"list", "v1.0.0\n")
	r.put(at+"v1.0.0.info", `{"Version": "v1.0.0"}`)
	r.put(at+"v1.0.0.mod", "%s", mod)
}

func (r *registry) addCrate(t *testing.T, name string, number int) {
	archive := tarball(t, map[string]string{
		name + "-1.0.0/Cargo.toml": fmt.Sprintf("[package]\nname = %q\nversion = '1.0.0'\nedition = '2021'\n", name),
		name + "-1.0.0/src/lib.rs": fmt.Sprintf("pub const N: u8 = %d;\n", number),
	})
	r.files["/crates/"+name+"/1.0.0/download"] = archive
	r.put("/index/config.json", `{"dl": "%s/crates"}`, r.url)
	r.put(path.Join("/index", name[:2], name[2:4], name), `{"name": %q, "vers": "1.0.0", "deps": [], "cksum": "%x", "features": {}, "yanked": false}`+"\n", name, sha256.Sum256(archive))
}

// addConda needs Python, since Go cannot write bzip2. Each package is a program that prints its number.
func (r *registry) addConda(t *testing.T) {
	var records []string
	for i, name := range []string{"first", "second"} {
		facts := fmt.Sprintf(`"name": %q, "version": "1.0", "build": "0", "build_number": 0, "depends": [], "noarch": "generic", "subdir": "noarch"`, name)
		convert := exec.Command("python3", "-c", "import bz2, gzip, sys; sys.stdout.buffer.write(bz2.compress(gzip.decompress(sys.stdin.buffer.read())))")
		convert.Stdin = bytes.NewReader(tarball(t, map[string]string{
			"info/index.json": "{" + facts + "}", "info/files": "bin/" + name + "\n", "bin/" + name: fmt.Sprint("#!/bin/sh\necho ", i+1),
		}))
		archive, err := convert.Output()
		if err != nil {
			t.Fatal(err)
		}
		r.files["/conda/noarch/"+name+"-1.0-0.tar.bz2"] = archive
		records = append(records, fmt.Sprintf(`"%s-1.0-0.tar.bz2": {%s, "size": %d, "sha256": "%x"}`, name, facts, len(archive), sha256.Sum256(archive)))
	}
	r.put("/conda/noarch/repodata.json", `{"info": {"subdir": "noarch"}, "packages": {%s}}`, strings.Join(records, ","))
}

func tarball(t *testing.T, files map[string]string) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for name, text := range files {
		err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(text))})
		if _, failed := archive.Write([]byte(text)); cmp.Or(err, failed) != nil {
			t.Fatal(err, failed)
		}
	}
	if err := cmp.Or(archive.Close(), packed.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func zipped(t *testing.T, files map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range files {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// use puts a program that .ci/toolchains.sh installs first on the world's PATH. name is relative to that script's folder.
func (w *world) use(t *testing.T, name string) {
	t.Helper()
	home, _ := os.UserHomeDir()
	program := filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), home+"/.cache"), "sub-agy-ci/toolchains", name)
	needs(t, "test", "-x", program)
	w.env = append(w.env, "PATH="+filepath.Dir(program)+":"+w.sh("echo $PATH"))
}
