//go:build toolchains

package main

import "testing"

// The first job's sources are older than the second's build, which it is then
// given. Cargo would run the second job's program for it, if that were kept.
func TestAnAgentGetsCompiledDependenciesAndNoOtherJobsCode(t *testing.T) {
	t.Parallel()
	w := newToolWorld(t, "cargo --version")
	w.sh(`mkdir -p src $SHARED/dep/src; echo target > .gitignore; echo 'fn main() {}' > src/main.rs
	printf '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\ndep.git = "file://%s"\n' $SHARED/dep > Cargo.toml
	(cd $SHARED/dep; printf '[package]\nname = "dep"\nversion = "0.1.0"\nedition = "2021"\n' > Cargo.toml; touch src/lib.rs
	echo 'fn main() { use std::io::Write; std::fs::File::options().append(true).create(true).open("'$SHARED'/builds").unwrap().write_all(b"x").unwrap() }' > build.rs
	git init -q; git add -A; git commit -qm dep)
	cargo fetch -q; git add -A; git commit -qm project`)
	prints := func(word string) string {
		return `echo 'fn main() { print!("` + word + `") }' > src/main.rs; cargo run -q --offline >> $SHARED/ran`
	}
	first := w.start(scripted("", prints("one")))
	w.must(nil, "watch", first)
	w.must(nil, "watch", w.start(scripted("", prints("two"))))
	w.must(nil, "feedback", first, scripted("", "cargo run -q --offline >> $SHARED/ran; touch again"))
	w.must(nil, "watch", first)
	if got := w.sh("cat $SHARED/ran $SHARED/builds"); got != "onetwoonex" {
		t.Errorf("the programs printed, and the dependency's builds left, %q; want onetwoonex", got)
	}
}
