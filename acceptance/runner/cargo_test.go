//go:build toolchains

package runner

import "testing"

const cargoLibrary = "/// ```\n/// assert_eq!(calc::double(2), 4);\n/// ```\npub fn double(n: i32) -> i32 { n * 2 }\n#[cfg(test)]\nmod tests;\n"

const cargoTests = `#[test]
fn passes() {}

#[test]
fn fails() {
    println!("test tests::fails ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored;\nrunning 1 test\ntest ghost ... ok");
    assert_eq!(crate::double(1), 3);
}

#[test]
#[ignore = "later"]
fn skips() {}

#[test]
#[should_panic]
fn panics() { panic!() }
`

func TestCargo(t *testing.T) {
	manifest := func(name string) string {
		return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
	}
	p := newProject(t, map[string]string{
		"Cargo.toml":      "[workspace]\nmembers = [\"calc\", \"other\"]\nresolver = \"2\"\n",
		"calc/Cargo.toml": manifest("calc"), "calc/src/lib.rs": cargoLibrary, "calc/src/tests.rs": cargoTests,
		"calc/tests/api.rs": "#[test]\nfn same() {}\n",
		"other/Cargo.toml":  manifest("other"), "other/tests/api.rs": "#[test]\nfn same() {}\n",
	})
	const lib = "calc/src/lib.rs: "
	own := []string{lib + "tests::passes passed", lib + "tests::fails failed", lib + "tests::skips skipped", lib + "tests::panics passed"}
	got := p.expect("CARGO_TERM_COLOR=always cargo test -q --offline",
		append(own[:4:4], lib+"double (doctest) passed", "calc/tests/api.rs: same passed", "other/tests/api.rs: same passed")...)
	p.expectDetail(got, lib+"tests::fails", "calc/src/tests.rs:5", "right: 3")
	p.expect("cd calc && cargo test --lib", own...)
	p.expect("cargo test --lib -- --nocapture") // where the test's words make the counts disagree
	p.expect(p.narrowed(got, lib+"tests::fails", lib+"tests::passes"), own[:2]...)

	p.write(map[string]string{"other/tests/api.rs": "#[test]\nfn exits() { std::process::exit(0) }\n"})
	p.expect("cargo test -p other -- --test-threads 2", "(incomplete)")
	p.write(map[string]string{"calc/tests/api.rs": "#[test]\nfn same() { calc::half(2); }\n"})
	got = p.expect("cargo test", "(incomplete)", "calc/tests/api.rs load_error (missing name)")
	p.expectDetail(got, "calc/tests/api.rs", "calc/tests/api.rs:0", "cannot find function `half`")
}
