package detect

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
)

func goModule(files fs.FS, dir string) (Part, bool) {
	packages := "./..."
	if exists(files, path.Join(dir, "go.work")) { // where ./... stops at each module
		packages = "$(go list -m -f '{{.Path}}/...')"
	}
	if !existsAny(files, dir, "go.mod", "go.work") {
		return Part{}, false
	}
	return Part{Tests: []string{"go test " + packages, "go test -short " + packages}, Others: []string{"go vet " + packages}}, true
}

func cargo(files fs.FS, dir string) (Part, bool) {
	switch manifest := read(files, path.Join(dir, "Cargo.toml")); {
	case manifest == nil:
		return Part{}, false
	case bytes.Contains(manifest, []byte("[workspace")):
		return Part{Tests: []string{"cargo test --workspace", "cargo test"}}, true
	}
	return Part{Tests: []string{"cargo test", "cargo test --all-features"}}, true
}

// wrapped proposes the project's own wrapper for a build tool before the one on PATH.
func wrapped(files fs.FS, dir, wrapper, program, arguments string) Part {
	part := Part{Tests: []string{program + arguments}}
	if exists(files, path.Join(dir, wrapper)) {
		part.Tests = []string{"./" + wrapper + arguments, program + arguments}
	}
	return part
}

func maven(files fs.FS, dir string) (Part, bool) {
	if !exists(files, path.Join(dir, "pom.xml")) {
		return Part{}, false
	}
	return wrapped(files, dir, "mvnw", "mvn", " --batch-mode test"), true
}

func gradle(files fs.FS, dir string) (Part, bool) {
	if !existsAny(files, dir, "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts") {
		return Part{}, false
	}
	return wrapped(files, dir, "gradlew", "gradle", " test"), true
}

// others are the toolchains that have one usual command.
func others(files fs.FS, dir string) (Part, bool) {
	for _, known := range []struct{ sign, test string }{
		{"mix.exs", "mix test"},
		{".rspec", "bundle exec rspec"},
		{"Rakefile", "bundle exec rake test"},
		{"phpunit.xml", "vendor/bin/phpunit"},
		{"phpunit.xml.dist", "vendor/bin/phpunit"},
		{"deno.json", "deno test"},
		{"build.zig", "zig build test"},
		{"Package.swift", "swift test"},
	} {
		if exists(files, path.Join(dir, known.sign)) {
			return Part{Tests: []string{known.test}}, true
		}
	}
	return Part{}, false
}

// tasks proposes the test target of a task runner, and CMake's tests.
func tasks(files fs.FS) (part Part, ok bool) {
	for _, runner := range []struct{ file, program, indent string }{
		{"Makefile", "make", ""}, {"GNUmakefile", "make", ""}, {"justfile", "just", ""}, {"Justfile", "just", ""}, {"Taskfile.yml", "task", "  "},
	} {
		for _, target := range []string{"test", "tests", "check"} {
			if regexp.MustCompile(`(?m)^` + runner.indent + target + `\s*:($|[^=])`).Match(read(files, runner.file)) {
				part.Tests = append(part.Tests, runner.program+" "+target)
			}
		}
	}
	if len(part.Tests) == 0 && exists(files, "CMakeLists.txt") {
		part.Tests = []string{"cmake -S . -B build && cmake --build build --parallel && ctest --test-dir build --output-on-failure --no-tests=error"}
	}
	return part, len(part.Tests) > 0
}
