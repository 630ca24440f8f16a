//go:build toolchains

package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// nodeProject has the packages that .ci/runners.sh installed, and runs script as its test.
func nodeProject(t *testing.T, script string, files map[string]string) *project {
	tape, err := exec.LookPath("tape")
	if err != nil {
		t.Skip("run .ci/runners.sh, which installs the runners")
	}
	files["package.json"] = `{"name": "calc", "scripts": {"test": "` + script + `"}}`
	p := newProject(t, files)
	modules := filepath.Dir(filepath.Dir(tape))
	if err := os.Symlink(modules, filepath.Join(p.tree, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return p
}

// groupedTests suits every runner that has describe and it.
const groupedTests = `
describe('calc (1)', () => {
  it('passes', () => { console.log('not ok 1 - passes'); });
  it('fails', () => { assert.strictEqual(1, Number(process.env.WANT)); });
  it.skip('skips', () => {});
  it('calls', () => { assert.absent(); });
});
it('twice', () => {});
it('twice', () => {});
`

func groupedResults(file string) []string {
	return []string{
		file + ": calc (1) > passes passed", file + ": calc (1) > fails failed", file + ": calc (1) > skips skipped",
		file + ": calc (1) > calls failed (missing name)", file + ": twice passed", file + ": twice passed #1",
	}
}

// expectNarrowed checks that the failing test and the repeated one run again, and that others that it names do not.
func expectNarrowed(p *project, got outcome, file string, left ...string) {
	p.Helper()
	again := p.run(p.narrowed(got, file+": calc (1) > fails", file+": twice"))
	results := strings.Split(summary(again.records), "\n")
	for _, want := range []string{file + ": calc (1) > fails failed", file + ": twice passed", file + ": twice passed #1"} {
		if !slices.Contains(results, want) || slices.ContainsFunc(left, func(test string) bool { return slices.Contains(results, test) }) {
			p.Fatalf("narrowed to %q, want %s and not %q\n%s", results, want, left, again.output)
		}
	}
	if test, _ := p.find(again, file+": calc (1) > fails"); strings.Contains(test.Message, "NaN") {
		p.Errorf("the script's environment was lost: %s", test.Message)
	}
}

const requireAssert = "const assert = require('assert');"

func TestJest(t *testing.T) {
	p := nodeProject(t, "WANT=2 NODE_OPTIONS=--no-warnings jest --ci", map[string]string{
		"a.test.js": requireAssert + groupedTests, "b.test.js": "require('./absent');",
		"jest.config.js": "module.exports = {reporters: ['default', './mine.js']};",
		"mine.js":        "module.exports = class { onRunComplete() { console.log('my reporter'); } };",
	})
	want := append(groupedResults("a.test.js"), "b.test.js load_error (missing name)")
	got := p.expect("npm test", want...)
	p.expectDetail(got, "a.test.js: calc (1) > fails", "a.test.js:4", "strictEqual")
	if !strings.Contains(got.output, "my reporter") {
		t.Errorf("the project's reporter was lost:\n%s", got.output)
	}
	if bailed := p.run("jest --bail -i"); len(bailed.records) != 1 || bailed.records[0].Complete {
		t.Errorf("with --bail:\n%s", summary(bailed.records))
	}
	if listed := p.run("jest --listTests"); len(listed.records) > 0 {
		t.Errorf("--listTests left %+v", listed.records)
	}
	expectNarrowed(p, got, "a.test.js", want[0], want[6])
}

func TestVitestInAWorkspace(t *testing.T) {
	p := nodeProject(t, "pnpm -r test", map[string]string{
		"pnpm-workspace.yaml":  "packages: [app]",
		"app/package.json":     `{"name": "app", "type": "module", "scripts": {"test": "WANT=2 vitest"}}`,
		"app/vitest.config.js": "export default {cacheDir: 'cache', test: {reporters: ['default', 'junit'], outputFile: 'mine.xml'}};",
		"app/src/a.test.ts":    "import assert from 'assert'; import {describe, it} from 'vitest';" + groupedTests,
		"app/src/b.test.ts":    "import './absent';",
	})
	want := append(groupedResults("app/src/a.test.ts"), "app/src/b.test.ts load_error (missing name)")
	got := p.expect("pnpm test", want...)
	if test, record := p.find(got, "app/src/a.test.ts: calc (1) > fails"); record.Dir != "app" || !strings.Contains(test.Message, "1 !== 2") || !exists(filepath.Join(p.tree, "app/mine.xml")) {
		t.Errorf("in %s: %+v\n%s", record.Dir, test, got.output)
	}
	expectNarrowed(p, got, "app/src/a.test.ts", want[0], want[6])
}

func TestMocha(t *testing.T) {
	p := nodeProject(t, "WANT=2 mocha --reporter dot", map[string]string{
		"test/a.js": requireAssert + groupedTests, "load.js": "require('./absent');",
		"hook.js":  "describe('g', () => { before(() => { throw new Error('no'); }); it('a', () => {}); });",
		"retry.js": "let n = 0; it('a', function () { this.retries(2); if (n++ < 1) throw new Error('no'); });",
		"late.js":  "it('a', (done) => { done(); done(); }); it('b', (done) => { setTimeout(done, 5); });",
		"child.js": `it('a', () => require('assert').doesNotMatch(process.env.NODE_OPTIONS || '', /preload/));`,
		"exits.js": "it('a', () => { process.exit(0); });",
	})
	want := groupedResults("test/a.js")
	p.expect("WANT=2 mocha --parallel", want...)
	p.expect("mocha load.js", "(incomplete)", "load.js load_error (missing name)")
	p.expect("mocha hook.js", "(incomplete)", `hook.js: g > "before all" hook for "a" failed`)
	p.expect("mocha child.js", "child.js: a passed")
	p.expect("mocha retry.js", "retry.js: a passed")
	p.expect("mocha late.js", "late.js: a failed", "late.js: b passed")
	p.expect("mocha exits.js", "(incomplete)", "exits.js: a failed")
	p.expect("mocha --bail", "(incomplete)", want[0], want[1], want[4], want[5])
	p.expectSameOutput("mocha -R tap -g twice")
	expectNarrowed(p, p.expect("npm test", want...), "test/a.js", want[0])
}

func TestNodeTest(t *testing.T) {
	p := nodeProject(t, "WANT=2 node --test", map[string]string{
		"a.test.js":   requireAssert + "const {describe, it} = require('node:test');" + groupedTests,
		"b.test.js":   "require('./absent');",
		"c.test.js":   "require('node:test')('other', async (t) => { await t.test('inner', () => {}); });",
		"launcher.js": "require('child_process').spawn(process.execPath, process.argv.slice(2), {stdio: 'inherit'});",
	})
	other := []string{"c.test.js: other passed", "c.test.js: other > inner passed"}
	got := p.expect("npm test", slices.Concat(groupedResults("a.test.js"), other, []string{"b.test.js load_error (missing name)"})...)
	p.expectDetail(got, "a.test.js: calc (1) > fails", "a.test.js:4", "1 !== 2")
	p.expect("node launcher.js --test c.test.js", other...)
	for _, flags := range []string{"", "--test-reporter dot", "--test-reporter=tap --test-reporter-destination=stderr"} {
		p.expect("node --test "+flags+" c.test.js", other...)
		p.expectSameOutput("node --test " + flags + " c.test.js")
	}
	p.expectSameOutput("node -p 'process.argv.slice(1)' -- --test")
	expectNarrowed(p, got, "a.test.js", other[0])
}

const tapeTests = `const test = require('tape');
test('outer', (t) => {
  t.test('passes', (st) => { console.log('not ok 1 passes'); st.ok(1); st.end(); });
  t.test('fails', (st) => { st.equal(1, 2, 'same'); st.ok(1); st.end(); });
  t.test('skips', {skip: true}, (st) => st.end());
  t.end();
});
`

func TestTape(t *testing.T) {
	p := nodeProject(t, "tape 'test/*.js' | cat", map[string]string{
		"test/a.js": tapeTests, "test/b.js": "require('tape')('other', (t) => t.end());",
		"load.js":   "require('tape'); require('./absent');",
		"throws.js": "const test = require('tape'); test('a', (t) => t.absent()); test('b', (t) => t.end());",
		"hangs.js":  "const test = require('tape'); test('a', (t) => t.ok(1)); test('b', (t) => t.end());",
		"esm.mjs":   "import test from 'tape';\ntest('a', (t) => t.end());",
	})
	want := []string{"test/a.js: outer passed", "test/a.js: outer > passes passed", "test/a.js: outer > fails failed", "test/a.js: outer > skips skipped"}
	p.expect("node test/a.js", want...)
	p.expect("node esm.mjs", "esm.mjs: a passed")
	p.expect("tape load.js", "(incomplete)", "load.js load_error (missing name)")
	p.expect("tape throws.js", "(incomplete)", "throws.js: a failed (missing name)")
	p.expect("tape hangs.js", "(incomplete)", "hangs.js: a failed")
	p.expectSameOutput("tape test/b.js")
	got := p.expect("npm test", append(want[:4:4], "test/b.js: other passed")...)
	p.expectDetail(got, "test/a.js: outer > fails", "test/a.js:4", "expected: 2")
	p.expect(p.narrowed(got, "test/a.js: outer > fails"), want...)
}

func TestBun(t *testing.T) {
	if _, err := exec.LookPath("bun"); err != nil {
		t.Skip("bun is not installed")
	}
	p := newProject(t, map[string]string{
		"package.json": `{"scripts": {"test": "WANT=2 bun test"}}`, "a.test.js": requireAssert + groupedTests, "b.test.js": "import './absent';",
	})
	want := append(groupedResults("a.test.js"), "b.test.js load_error (missing name)")
	p.expect("bun run test", want...)
	got := p.expect("npm test", want...)
	p.expectDetail(got, "a.test.js: calc (1) > fails", "a.test.js:4", "1 !== 2")
	expectNarrowed(p, got, "a.test.js", want[0], want[6])
}
