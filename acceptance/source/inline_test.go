package source

import (
	"strings"
	"testing"
)

func TestSplitInlineTests(t *testing.T) {
	const file = "#[cfg(test)]\nmod apart;\nfn a() {}\n#[cfg(test)]\n#[allow(x)]\npub(crate) mod tests {\n fn t() { \"}\"; }\n}\nfn b() {}\n#[cfg(test)]\nuse c;\n"
	program, tests := SplitInlineTests(File{"lib.rs", file})
	if got := strings.Join(strings.Fields(program.Text), " "); got != "fn a() {} fn b() {} #[cfg(test)] use c;" || program.line(9).Text != "fn b() {}" {
		t.Errorf("the program is %q", program.Text)
	}
	if tests.line(2).Text != "mod apart;" || tests.line(8).Text != "}" || strings.Contains(tests.Text, "fn b") {
		t.Errorf("the tests are %q", tests.Text)
	}
}

func TestWhichModulesAreForTestsAlone(t *testing.T) {
	for condition, want := range map[string]bool{`all(feature = "std", test)`: true, "all(not(test), unix)": false, "any(test, unix)": false, "not(test)": false} {
		if _, tests := SplitInlineTests(File{"lib.rs", "#[cfg(" + condition + ")]\nmod a {}\n"}); strings.Contains(tests.Text, "mod a") != want {
			t.Errorf("under %s the tests are %q", condition, tests.Text)
		}
	}
}
