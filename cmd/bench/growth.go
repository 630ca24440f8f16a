package main

import (
	"slices"
	"strings"
	"time"

	"subagy/cmd/bench/order"
)

// enough is the time after which a row of the wide table takes no more samples.
const enough = 500 * time.Millisecond

// trial is a wide scenario being run at one of its two sizes.
type trial struct {
	*subject
	table *growthTable
	step  int // 0 at the usual size, 1 at ten times that
	n     int
}

// growing makes a scenario that runs at a tenth of its size, and then at all of it.
func growing(name, what string, full, quick, slots int, run func(*trial)) scenario {
	return scenario{name, func(b *bench) {
		most := b.size(full, quick)
		table := &growthTable{what: what, sizes: [2]int{(most + 5) / 10, most}}
		b.report.growth = append(b.report.growth, table)
		for step, n := range table.sizes {
			run(&trial{b.subject(ours, small, slots), table, step, n})
			b.clear()
		}
	}}
}

// measure samples something that gives a time and the size of its output.
func (t *trial) measure(label string, sample func() (ms float64, output int)) {
	for began, i := time.Now(), 0; i < t.runs && (i == 0 || time.Since(began) < enough); i++ {
		ms, output := sample()
		t.note(label, ms, output)
	}
}

func (t *trial) note(label string, ms float64, output int) {
	row := t.table.row(label)
	row.ms[t.step], row.output[t.step] = append(row.ms[t.step], ms), output
}

// noteText notes the size of a result or a prompt.
func (t *trial) noteText(label string, bytes int) {
	i := slices.IndexFunc(t.table.texts, func(have text) bool { return have.label == label })
	if i < 0 {
		i, t.table.texts = len(t.table.texts), append(t.table.texts, text{label: label})
	}
	t.table.texts[i].bytes[t.step] = bytes
}

func (t *trial) repeat(label string, c command) {
	t.measure(label, func() (float64, int) {
		o := t.do(c)
		return o.ms(), o.stdout.size
	})
}

// commands times each line in both output modes. ID in a line stands for the task's.
func (t *trial) commands(about task, lines ...string) {
	for _, line := range lines {
		for _, mode := range []string{"--json", "--pretty"} {
			c := command{argv: slices.Concat([]string{t.program, mode}, strings.Fields(strings.ReplaceAll(line, "ID", about.id)))}
			if line == "doctor" {
				c.exits = []int{0, 1} // nobody has signed in
			}
			t.repeat("`"+line+" "+mode+"`", c)
		}
	}
}

// everyday times what should cost the same however much else there is.
func (t *trial) everyday() {
	t.repeat("Stop hook", t.hook())
	t.repeat("Completion of an id", command{argv: []string{t.program, "result", "--generate-shell-completion"}})
}

// wholeJobs times a job's three waits and its cleanup.
func (t *trial) wholeJobs() {
	t.measure("`cleanup ID`", func() (float64, int) {
		return t.call("cleanup", t.job(t.order(), 1, 1).id).ms(), 1
	})
}

// job runs an order to its end, and notes its waits and its supervisor's memory.
// readied and made are how much there is to do before the agent starts, and after.
func (t *trial) job(o order.Order, readied, made int, flags ...string) task {
	o.Gated = true // until its supervisor has been found
	release := t.closeGate()
	sent := t.dispatch(o, flags...)
	t.note("`run` returns", sent.sent.ms(), 1)
	t.note("`run` to the agent's start", t.toStart(sent), readied)
	t.trackMemory(func() {
		release()
		t.note("Agent's exit to `watch` returning", t.toWatch(sent), made)
	})
	t.awaitIdle()
	return sent
}

// trackMemory notes the peak memory of the supervisors that now live, until f returns.
func (t *trial) trackMemory(f func()) {
	supervisors, stop, stopped := t.supervisors(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			for _, p := range supervisors {
				t.table.peak[t.step] = max(t.table.peak[t.step], p.peak())
			}
			select {
			case <-stop:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	defer func() {
		close(stop)
		<-stopped
	}()
	f()
}
