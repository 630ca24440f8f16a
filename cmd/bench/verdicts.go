package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"subagy/cmd/bench/order"
)

var verdicts = []scenario{
	{"verdict/suite", slowSuite},
	{"verdict/cargo", slowDependency},
	{"verdict/modules", keptModules},
	{"verdict/replay", replay},
}

// toPass has an agent carry out an order with proof, and is the time from its exit to a pass.
// tests are patterns for the files that hold its tests, which the baseline must be told.
func (s *subject) toPass(o order.Order, check string, tests ...string) float64 {
	header := fmt.Sprintf("checks:\n  - %s\n", check)
	if s.who == baseline {
		header += "proof:\n  - " + strings.Join(tests, "\n  - ") + "\n"
	}
	t := s.dispatchText(o, "---\n"+header+"---\n"+o.Prompt(), "--max-repairs", "0")
	ended := s.ended(t)
	s.expect(t, "pass")
	s.awaitIdle()
	return between(s.when(o, order.Exited), ended)
}

// bare is the time of a check in the checkout.
func (s *subject) bare(check string) float64 {
	return s.exec("env", "GOFLAGS=-count=1", "bash", "-c", check).ms()
}

// useTools puts the user's toolchains on the subject's PATH, after any folders
// of its own, with a small Go cache that stays warm between runs.
func (s *subject) useTools(own ...string) {
	path := slices.Concat(own, []string{filepath.Join(s.tool("go", "env", "GOROOT"), "bin")})
	if _, err := exec.LookPath("rustc"); err == nil { // past rustup, which looks in the home folder
		path = append(path, filepath.Join(s.tool("rustc", "--print", "sysroot"), "bin"))
	}
	if node, err := exec.LookPath("node"); err == nil {
		path = append(path, filepath.Dir(node))
	}
	s.env = []string{"HOME=" + s.home, "PATH=" + strings.Join(slices.Concat(path, s.path()), ":"), "GOCACHE=" + filepath.Join(must(os.UserCacheDir()), "sub-agy-bench"), "GOPROXY=off"}
}

// slowSuite is 60 Go tests that sleep, and jobs that each add a function and its test.
func slowSuite(b *bench) {
	pause := b.size(100, 2)
	runs := b.report.verdictRow(fmt.Sprintf("A slow suite (%g s), and a job that adds a test", float64(60*pause)/1000), "runs", goal{under: 1.25})
	subjects := b.subjects(0, 3, ours, baseline)
	for _, s := range subjects {
		s.goProject(numbered(60, fmt.Sprintf("func TestOld%%d(*testing.T) { time.Sleep(%d * time.Millisecond) }\n", pause)))
	}
	subjects[0].bare(goTest + " -run None")
	bare := subjects[0].bare(goTest)
	inTurn(subjects, min(b.runs, 3), func(s *subject, i int) {
		if s.who == ours || i == 0 { // the baseline keeps nothing from job to job
			runs.add(s, s.toPass(s.scripted(addsGoTest(i)), goTest, "*_test.go")/bare)
		}
	})
}

// goProject commits a Go package whose test file has this text.
func (s *subject) goProject(tests string) {
	s.useTools()
	s.commit(map[string]string{
		"go.mod": "module example\n\ngo 1.22\n", "sum.go": "package example\n",
		"sum_test.go": "package example\n\nimport (\n\"testing\"\n\"time\"\n)\n\n" + tests,
	})
}

// addsGoTest is a script that differs for each i, so that no job's build is in a cache.
func addsGoTest(i int) string {
	return fmt.Sprintf(`echo 'func Sum%[1]d(a, b int) int { return a + b }' >>sum.go
printf '\nfunc TestSum(t *testing.T) {\n\tif Sum%[1]d(1, 1) != 2 {\n\t\tt.Fatal("wrong")\n\t}\n}\n' >>sum_test.go`, i)
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// slowDependency is a crate with a dependency whose build script sleeps. Its
// agents run the suite once, as they are told to.
func slowDependency(b *bench) {
	if _, err := exec.LookPath("cargo"); err != nil {
		fmt.Fprintln(os.Stderr, "bench: leaving out the Cargo project:", err)
		return
	}
	const check = "cargo test --offline"
	build, test := b.size(20_000, 500), b.size(3000, 100)
	label := fmt.Sprintf("A Cargo project (%g s to build, %g s to test)", float64(build)/1000, float64(test)/1000)
	first := b.report.verdictRow(label+", first job", "runs", goal{under: 1.5})
	later := b.report.verdictRow(label+", later jobs", "runs", goal{under: 1.5})
	own := b.report.verdictRow("A later agent's own first run there", "runs", goal{})
	var times [contenders]struct{ first, later, own samples }
	var bare float64
	subjects := b.subjects(0, 3, ours, baseline, bareGit)
	together(subjects, func(s *subject) {
		s.cargoProject(build, test)
		took := &times[s.who]
		if s.who == bareGit {
			s.bare(check)
			bare = s.bare(check)
			return
		}
		o := s.scripted(addsRustTest(0) + check)
		took.first = samples{s.toPass(o, check, "tests")}
		if s.who == baseline { // it keeps nothing from job to job
			return
		}
		for i := range min(b.runs, 3) {
			o = s.scripted(addsRustTest(i+1) + check)
			took.later = append(took.later, s.toPass(o, check, "tests"))
			took.own = append(took.own, between(s.when(o, order.Started), s.when(o, order.Exited)))
		}
	})
	for _, s := range subjects {
		for r, took := range map[*row]samples{first: times[s.who].first, later: times[s.who].later, own: times[s.who].own} {
			for _, ms := range took {
				r.add(s, ms/bare)
			}
		}
	}
}

// cargoProject commits a crate whose dependency and test take so many milliseconds.
// The dependency comes from a git repository, which Cargo keeps in its home as it does a registry's crates.
func (s *subject) cargoProject(build, test int) {
	const manifest, sleep = "[package]\nname = %q\nversion = \"0.1.0\"\nedition = \"2021\"\n", "{ std::thread::sleep(std::time::Duration::from_millis(%d)); }\n"
	s.useTools()
	project := s.repo
	s.repo = filepath.Join(s.home, "slow")
	s.commit(map[string]string{"Cargo.toml": fmt.Sprintf(manifest, "slow"), "src/lib.rs": "", "build.rs": fmt.Sprintf("fn main() "+sleep, build)})
	dependency := fmt.Sprintf("[dependencies]\nslow = { git = %q }\n", "file://"+s.repo)
	s.repo = project
	files := map[string]string{
		"Cargo.toml": fmt.Sprintf(manifest, "example") + dependency, ".gitignore": "target/\n", "src/lib.rs": "",
		"tests/old.rs": fmt.Sprintf("#[test]\nfn old() "+sleep, test),
	}
	s.writeFiles(files)
	s.exec("env", "cargo", "fetch")
	s.commit(nil)
}

func addsRustTest(i int) string {
	return fmt.Sprintf(`echo 'pub fn sum%[1]d(a: u32, b: u32) -> u32 { a + b }' >>src/lib.rs
printf '#[test]\nfn sums() {\n    assert_eq!(example::sum%[1]d(1, 1), 2);\n}\n' >tests/sum.rs
`, i)
}

// keptModules runs ten jobs with a check, one after another, and cleans none up.
func keptModules(b *bench) {
	files, jobs := b.size(30_000, 100), b.size(10, 2)
	starts := b.report.verdictRow(fmt.Sprintf("`run` to the agent's start with %s files in `node_modules`, from the second job on", count(files)), "ms", goal{times: 10})
	disk := b.report.verdictRow(fmt.Sprintf("Disk held by %d finished jobs there", jobs), "MB", goal{times: 3})
	for _, s := range b.subjects(small, 3, ours, baseline) {
		s.installModules(files)
		before := s.diskUsed()
		for i := range jobs {
			o := s.order()
			t := s.dispatch(o, "--check", needsModules(o))
			s.watch(t)
			s.expect(t, "pass")
			if s.awaitIdle(); i > 0 {
				starts.add(s, s.toStart(t))
			}
			s.flush()
		}
		disk.add(s, s.diskUsed()-before)
	}
}

// diskUsed is the MB that the subject's home takes.
func (s *subject) diskUsed() float64 {
	kB, _, _ := strings.Cut(s.exec("du", "-sk", s.home).text(), "\t")
	return must(strconv.ParseFloat(kB, 64)) * 1024 / 1e6
}
