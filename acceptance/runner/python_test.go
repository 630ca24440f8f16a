//go:build toolchains

package runner

import (
	"strings"
	"testing"
)

const pytestTests = `import os, subprocess, sys
import pytest
import calc

def test_pass():
    print("FAILED test_calc.py::test_pass")

class TestGroup:
    @pytest.mark.parametrize("n", [1, 2])
    def test_double(self, n):
        assert calc.double(n) == int(os.environ["WANT"])

@pytest.mark.skip
def test_skip(): pass

@pytest.mark.xfail
def test_expected(): assert 0

def test_missing(): calc.half(2)

@pytest.fixture
def leaky():
    yield
    raise OSError("left open")

def test_teardown(leaky): pass

def test_nested():
    subprocess.run([sys.executable, "-m", "pytest", "-k", "test_pass"], check=True)
`

func pytestProject(t *testing.T) *project {
	return newProject(t, map[string]string{
		"src/calc.py": "def double(n): return n * 2\n", "tests/test_calc.py": pytestTests,
		"pytest.ini": "[pytest]\nfilterwarnings = error\naddopts = --color=yes\n",
		"Makefile":   "test:\n\tWANT=2 PYTHONPATH=src pytest -q tests\n",
	})
}

func TestPytest(t *testing.T) {
	p := pytestProject(t)
	const file = "tests/test_calc.py: "
	all := []string{
		file + "test_pass passed", file + "TestGroup::test_double[1] passed", file + "TestGroup::test_double[2] failed",
		file + "test_skip skipped", file + "test_expected skipped", file + "test_missing failed (missing name)",
		file + "test_teardown failed", file + "test_nested passed",
	}
	p.expect("WANT=2 PYTHONPATH=src python3 -m pytest -n 2", all...)
	got := p.expect("make test", all...)
	p.expectDetail(got, file+"TestGroup::test_double[2]", "tests/test_calc.py:9", "assert 4 == 2")
	p.expect(p.narrowed(got, file+"TestGroup::test_double[2]", file+"test_pass"), all[:3]...)
	p.expect("WANT=2 PYTHONPATH=src pytest -x", append(all[:3:3], "(incomplete)")...)
	p.expect("pytest --version; PYTHONPATH=src pytest --collect-only")
	p.expectSameOutput("WANT=2 PYTHONPATH=src python3 -X dev -m pytest -q -k 'double or skip'")
}

func TestPytestFilesThatBreak(t *testing.T) {
	p := newProject(t, map[string]string{
		"test_a.py": "from absent import x\n", "test_b.py": "def test_b(): pass\n", "test_c.py": "def test_c(:\n",
		"exits/test_d.py":   "import os\ndef test_d(): os._exit(0)\n",
		"setup/conftest.py": "import absent\n",
	})
	got := p.expect("pytest test_*.py", "(incomplete)", "test_a.py load_error (missing name)", "test_c.py load_error")
	p.expectDetail(got, "test_a.py", "test_a.py:0", "No module named 'absent'")
	command, _ := p.hooks.Narrow(p.tree, got.records[0], []Key{{Suite: "test_a.py", Name: "test_a"}, {Suite: "test_b.py", Name: "test_b"}})
	p.expect(command.Shell(), "test_a.py load_error (missing name)", "test_b.py: test_b passed")
	p.expect("python3 -I -m pytest --junitxml=out/report.xml test_b.py", "test_b: test_b passed") // out of the hook's reach
	p.expect("pytest exits", "(incomplete)", "exits/test_d.py: test_d failed")
	p.expect("pytest setup", "(incomplete)", "setup/conftest.py load_error (missing name)")
}

const unittestTests = `import io, unittest

class T(unittest.TestCase):
    def test_pass(self):
        print("FAIL: test_pass (test_calc.T)")
        unittest.TextTestRunner(io.StringIO()).run(T("test_fail"))

    def test_fail(self):
        self.assertEqual(1, 2)

    def test_sub(self):
        for n in (1, 2):
            with self.subTest(n):
                self.assertEqual(n, 1)

    @unittest.skip("later")
    def test_skip(self): pass

    def test_missing(self): unittest.absent()

if __name__ == "__main__":
    unittest.main()
`

func TestUnittest(t *testing.T) {
	p := newProject(t, map[string]string{
		"tests/test_calc.py": unittestTests, "tests/test_import.py": "import absent\n",
		"tests/test_setup.py": "import unittest\nclass T(unittest.TestCase):\n  @classmethod\n  def setUpClass(c): 1/0\n  def test_a(self): pass\n",
	})
	const file = "tests/test_calc.py: T."
	own := []string{file + "test_fail failed", file + "test_pass passed", file + "test_sub failed", file + "test_skip skipped", file + "test_missing failed (missing name)"}
	p.expect("python3 tests/test_calc.py", own...)
	p.expect("python3 -m unittest -f tests.test_calc", own[0], "(incomplete)")
	const unloaded = "tests/test_import.py load_error (missing name)"
	p.expect("python3 -m unittest tests.test_import", unloaded)
	p.expectSameOutput("python3 -W error -m unittest discover -v -s tests -p test_calc.py")
	got := p.expect("python3 -m unittest discover -s tests", append(own[:5:5], unloaded, "tests/test_setup.py load_error")...)
	p.expectDetail(got, file+"test_fail", "tests/test_calc.py:8", "1 != 2")
	p.expect(p.narrowed(got, file+"test_fail", file+"test_pass"), own[0], own[1], unloaded)
}

func TestPythonStartsAsItWouldWithoutHooks(t *testing.T) {
	p := newProject(t, map[string]string{"site/sitecustomize.py": "mine = 1\n"})
	p.expectSameOutput(`python3 -c 'import sys; print(sys.path)'`)
	if got := p.run(`PYTHONPATH=site python3 -c 'import sys; print(sys.modules["sitecustomize"].mine)'`); strings.TrimSpace(got.output) != "1" {
		t.Errorf("the project's sitecustomize did not run: %s", got.output)
	}
}
