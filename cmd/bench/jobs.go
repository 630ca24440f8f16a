package main

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"subagy/cmd/bench/order"
)

// task is a job that has been handed to a contender.
type task struct {
	order.Order
	id   string
	sent *outcome
}

// order is a new order to write one file at once.
func (s *subject) order() order.Order {
	s.orders++
	name := "n" + strconv.Itoa(s.orders)
	return order.Order{Name: name, Folder: name, Files: 1}
}

func (s *subject) lasting(length time.Duration) order.Order {
	o := s.order()
	o.Length = length
	return o
}

// scripted is an order to run shell commands, and write nothing else.
func (s *subject) scripted(script string) order.Order {
	o := s.question()
	o.Scripted = true
	check(os.WriteFile(o.Script(s.home), []byte(script), 0o600))
	return o
}

// question is an order that writes nothing.
func (s *subject) question() order.Order {
	o := s.order()
	o.Files = 0
	return o
}

func (s *subject) dispatch(o order.Order, flags ...string) task {
	if s.who == pueue {
		sent := s.call("add", "--print-task-id", "--", s.agent+" -p '"+o.Prompt()+"'")
		return task{o, sent.text(), sent}
	}
	return s.dispatchText(o, o.Prompt(), flags...)
}

// dispatchText sends a plan that holds the order.
func (s *subject) dispatchText(o order.Order, plan string, flags ...string) task {
	var receipt struct {
		ID string `json:"job_id"`
	}
	sent := s.call(append([]string{"run", "--text=" + plan}, flags...)...)
	sent.decode(&receipt)
	s.latest = task{o, receipt.ID, sent}
	return s.latest
}

// watch returns when the tasks have ended well.
func (s *subject) watch(tasks ...task) *outcome {
	args := []string{"watch", "--strict"}
	if s.who == pueue {
		args = []string{"wait", "--quiet", "--status", "success"}
	}
	for _, t := range tasks {
		args = append(args, t.id)
	}
	return s.call(args...)
}

// ended waits for a task, whatever its verdict, and returns when that was known.
func (s *subject) ended(t task) time.Time { return s.call("watch", t.id).ended }

// expect stops the scenario unless a finished job has this verdict, since the time to a wrong one means nothing.
func (s *subject) expect(t task, verdict string) {
	var result struct{ Verdict string }
	o := s.call("result", t.id)
	if o.decode(&result); result.Verdict != verdict {
		failf("%s should give %s: %.3000s", s.program, verdict, o.text())
	}
}

// complete runs one job to its end, without waiting for a peer's watch to poll.
func (s *subject) complete(o order.Order) task {
	t := s.dispatch(o)
	s.when(o, order.Exited)
	s.awaitIdle()
	if s.who != pueue {
		s.watch(t)
	}
	return t
}

// completeMany runs n jobs to their end. Every fifth clashes with the one before it.
func (s *subject) completeMany(n int) (tasks []task) {
	const batch = 30
	for i := range n {
		o := s.order()
		if i%5 == 4 {
			o.Folder = tasks[i-1].Folder
		}
		if tasks = append(tasks, s.dispatch(o)); len(tasks)%batch == 0 || len(tasks) == n {
			s.watch(tasks[i/batch*batch:]...)
		}
	}
	s.awaitIdle()
	s.flush()
	return tasks
}

// closeGate holds gated agents back until release is called.
func (s *subject) closeGate() (release func()) {
	gate := must(os.Create(order.Gate(s.home)))
	check(syscall.Flock(int(gate.Fd()), syscall.LOCK_EX))
	return func() { gate.Close() }
}

// block starts a job that holds its slot until release is called.
func (s *subject) block() (release func()) {
	release = s.closeGate()
	o := s.order()
	o.Gated = true
	s.dispatch(o)
	s.when(o, order.Started)
	return release
}

// when waits for the agent to note a moment, and returns it.
func (s *subject) when(o order.Order, m order.Moment) time.Time {
	var stamp []byte
	s.until("the agent to have "+string(m), func() bool {
		stamp, _ = os.ReadFile(o.Stamp(s.home, m))
		return len(stamp) > 0
	})
	return time.Unix(0, must(strconv.ParseInt(string(stamp), 10, 64)))
}

// toStart is the time from the call that sent a task to its agent's start.
func (s *subject) toStart(t task) float64 {
	return between(t.sent.began, s.when(t.Order, order.Started))
}

// toWatch watches a task, and is the time from its agent's exit until that returned.
func (s *subject) toWatch(t task) float64 {
	returned := s.watch(t).ended
	return between(s.when(t.Order, order.Exited), returned)
}

// awaitIdle waits until nothing that the subject started is running, bar pueue's daemon.
func (s *subject) awaitIdle() {
	s.until("the supervisors to end", func() bool { return s.who == pueue || len(s.processes()) == 0 })
}
