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
