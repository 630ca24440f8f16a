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
func (s *seat) order() order.Order {
	s.orders++
	name := "n" + strconv.Itoa(s.orders)
	return order.Order{Name: name, Folder: name, Files: 1}
}

func (s *seat) lasting(length time.Duration) order.Order {
	o := s.order()
	o.Length = length
	return o
}

// question is an order that writes nothing.
func (s *seat) question() order.Order {
	o := s.order()
	o.Files = 0
	return o
}

func (s *seat) dispatch(o order.Order, flags ...string) task {
	if s.who == pueue {
		sent := s.call("add", "--print-task-id", "--", s.agent+" -p '"+o.Prompt()+"'")
		return task{o, sent.text(), sent}
	}
	var receipt struct {
		ID string `json:"job_id"`
	}
	sent := s.call(append([]string{"run", "--text", o.Prompt()}, flags...)...)
	sent.decode(&receipt)
	return task{o, receipt.ID, sent}
}

// watch returns when the tasks have ended well.
func (s *seat) watch(tasks ...task) *outcome {
	args := []string{"watch", "--strict"}
	if s.who == pueue {
		args = []string{"wait", "--quiet", "--status", "success"}
	}
	for _, t := range tasks {
		args = append(args, t.id)
	}
	return s.call(args...)
}

// complete runs one job to its end, without waiting for a peer's watch to poll.
func (s *seat) complete(o order.Order) task {
	t := s.dispatch(o)
	s.when(o, order.Exited)
	s.rest()
	if s.who != pueue {
		s.watch(t)
	}
	return t
}

// completeMany runs n jobs to their end. Every fifth clashes with the one before it.
func (s *seat) completeMany(n int) (tasks []task) {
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
	s.rest()
	s.flush()
	return tasks
}

// shut holds gated agents back until release is called.
func (s *seat) shut() (release func()) {
	gate := must(os.Create(order.Gate(s.home)))
	check(syscall.Flock(int(gate.Fd()), syscall.LOCK_EX))
	return func() { gate.Close() }
}

// block starts a job that holds its slot until release is called.
func (s *seat) block() (release func()) {
	release = s.shut()
	o := s.order()
	o.Gated = true
	s.dispatch(o)
	s.when(o, order.Started)
	return release
}

// when waits for the agent to note a moment, and returns it.
func (s *seat) when(o order.Order, m order.Moment) time.Time {
	var stamp []byte
	s.until("the agent to have "+string(m), func() bool {
		stamp, _ = os.ReadFile(o.Stamp(s.home, m))
		return len(stamp) > 0
	})
	return time.Unix(0, must(strconv.ParseInt(string(stamp), 10, 64)))
}

// toStart is the time from the call that sent a task to its agent's start.
func (s *seat) toStart(t task) float64 { return between(t.sent.began, s.when(t.Order, order.Started)) }

// toWatch watches a task, and is the time from its agent's exit until that returned.
func (s *seat) toWatch(t task) float64 {
	returned := s.watch(t).ended
	return between(s.when(t.Order, order.Exited), returned)
}

// rest waits until nothing that the seat started is running, bar pueue's daemon.
func (s *seat) rest() {
	s.until("the supervisors to end", func() bool { return s.who == pueue || len(s.processes()) == 0 })
}
