package main

import (
	"fmt"
	"time"

	"subagy/cmd/bench/order"
)

var headline = []scenario{
	{"main/run", runSmall},
	{"main/watch", watchSmall},
	{"main/large", jobLarge},
	{"main/handoff", handoff},
	{"main/query", query},
	{"main/hook", stopHook},
	{"main/idle", idle},
	{"main/ask", askLarge},
	{"main/forecast", forecastLarge},
}

func runSmall(b *bench) {
	returns := b.report.row("`run` returns, small", "ms", goal{times: 4})
	starts := b.report.row("`run` to the agent's start, small", "ms", goal{times: 3})
	inTurn(b.subjects(small, 3, ours, baseline, peer, pueue, bareGit), b.fastRuns(), func(s *subject, _ int) {
		if s.who == bareGit {
			returns.add(s, s.gitWorktree("--no-checkout"))
			starts.add(s, s.gitWorktree())
			return
		}
		t := s.complete(s.order())
		returns.add(s, t.sent.ms())
		starts.add(s, s.toStart(t))
	})
}

func watchSmall(b *bench) {
	ends := b.report.row("Agent's exit to `watch` returning, small", "ms", goal{times: 20, under: 50})
	together(b.subjects(small, 3, ours, baseline, peer, pueue, bareGit), func(s *subject) {
		for _, length := range s.lengths() {
			if s.who == bareGit {
				b.sleep(length)
				ends.add(s, s.advance())
			} else {
				ends.add(s, s.toWatch(s.dispatch(s.lasting(length))))
			}
		}
	})
}

// jobLarge takes all three waits from each job, since a checkout is dear.
func jobLarge(b *bench) {
	returns := b.report.row("`run` returns, large", "ms", goal{times: 10})
	starts := b.report.row("`run` to the agent's start, large", "ms", goal{times: 1.3})
	ends := b.report.row("Agent's exit to `watch` returning, large", "ms", goal{times: 8})
	inTurn(b.subjects(b.large(), 3, ours, baseline, peer, bareGit), b.runs, func(s *subject, i int) {
		defer s.flush()
		if s.who == bareGit {
			ends.add(s, s.advance())
			returns.add(s, s.gitWorktree("--no-checkout"))
			starts.add(s, s.gitWorktree())
			return
		}
		t := s.dispatch(s.lasting(s.lengths()[i]))
		ends.add(s, s.toWatch(t))
		returns.add(s, t.sent.ms())
		starts.add(s, s.toStart(t))
		s.awaitIdle()
	})
}

func handoff(b *bench) {
	gaps := b.report.row("One agent's exit to the next one's start", "ms", goal{times: 10})
	together(b.subjects(small, 1, ours, baseline, peer, pueue), func(s *subject) {
		release := s.block()
		var line []task
		for _, length := range append(s.lengths(), 0) {
			line = append(line, s.dispatch(s.lasting(length)))
		}
		release()
		s.watch(line...)
		for i, next := range line[1:] {
			gaps.add(s, between(s.when(line[i].Order, order.Exited), s.when(next.Order, order.Started)))
		}
	})
}

func query(b *bench) {
	pending := b.report.row("`pending`", "ms", goal{times: 6})
	status := b.report.row("`status ID`", "ms", goal{times: 6})
	subjects := b.subjects(small, 3, ours, baseline, peer, pueue)
	var tasks [contenders]task
	inTurn(subjects, 1, func(s *subject, _ int) { tasks[s.who] = s.complete(s.order()) })
	inTurn(subjects, b.fastRuns(), func(s *subject, _ int) {
		if s.who == pueue {
			status.add(s, s.call("status", "--json").ms())
			return
		}
		pending.add(s, s.call("pending").ms())
		status.add(s, s.call("status", tasks[s.who].id).ms())
	})
}

// idle measures jobs that wait behind one that runs.
func idle(b *bench) {
	jobs, window := b.size(30, 3), time.Duration(b.size(1000, 50))*time.Millisecond
	memory := b.report.row("Memory (PSS) a queued job", "MB", goal{times: 2.5})
	cpu := b.report.row(fmt.Sprintf("CPU while %d jobs wait", jobs), "ms/s", goal{times: 50})
	subjects := b.subjects(small, 1, ours, baseline, peer, pueue)
	var alone [contenders]float64
	for _, s := range subjects {
		release := s.block()
		defer release()
		alone[s.who] = total(s.processes(), process.pss)
		for range jobs {
			s.dispatch(s.order())
		}
	}
	b.sleep(2 * window) // for the last of them to settle
	together(subjects, func(s *subject) {
		waiting := s.processes()
		memory.add(s, (total(waiting, process.pss)-alone[s.who])/float64(jobs))
		began, before := time.Now(), total(waiting, process.cpu)
		b.sleep(time.Duration(b.runs) * window)
		cpu.add(s, (total(waiting, process.cpu)-before)/time.Since(began).Seconds())
	})
}

func askLarge(b *bench) {
	reaches := b.report.row("`ask` to the agent's start, large", "ms", goal{under: 100})
	inTurn(b.subjects(b.large(), 3, ours, baseline), b.fastRuns(), func(s *subject, _ int) {
		o := s.question()
		reaches.add(s, s.toStart(task{Order: o, sent: s.call("ask", o.Prompt())}))
		s.awaitIdle()
	})
}

func forecastLarge(b *bench) {
	jobs := b.size(20, 5)
	takes := b.report.row(fmt.Sprintf("`forecast` over %d finished jobs, large", jobs), "ms", goal{under: 1000})
	s := b.subject(ours, b.large(), 3)
	s.completeMany(jobs)
	s.advance()
	for range b.runs {
		var forecast struct{ Conflicts []struct{} }
		o := s.call("forecast")
		if o.decode(&forecast); len(forecast.Conflicts) != jobs/5 {
			failf("the forecast should name %d clashes: %s", jobs/5, o.text())
		}
		takes.add(s, o.ms())
	}
}
