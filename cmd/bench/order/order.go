// Package order is what the benchmark and its stand-in agent agree on: a line
// of the prompt that says what to do, and where the agent notes its times.
package order

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// Order is one turn of the agent.
type Order struct {
	Name     string        // one word, unique in its home
	Folder   string        // one word: where under work/ it writes
	Files    int           // how many files it writes there
	LogBytes int           // how much it prints
	Length   time.Duration // the least time that it takes
	Gated    bool          // it waits until the gate's lock is free
	Scripted bool          // it first runs its Script
}

const (
	marker = "stand-in order:"
	fields = " %s %s %d %d %d %t %t ."
)

// Prompt is a task that carries the order.
func (o Order) Prompt() string {
	return "Do job " + o.Name + "\n\n" + marker + fmt.Sprintf(fields, o.Name, o.Folder, o.Files, o.LogBytes, o.Length, o.Gated, o.Scripted)
}

// Find reads the last order in a prompt, which may be quoted as JSON.
func Find(prompt string) (o Order, err error) {
	at := strings.LastIndex(prompt, marker)
	if at < 0 {
		return o, errors.New("the prompt holds no order")
	}
	_, err = fmt.Sscanf(prompt[at:], marker+fields, &o.Name, &o.Folder, &o.Files, &o.LogBytes, &o.Length, &o.Gated, &o.Scripted)
	return o, err
}

// Moment is a time that the agent notes.
type Moment string

// Its first and last acts.
const (
	Started Moment = "started"
	Exited  Moment = "exited"
)

// Stamps is the one folder outside its tree that the agent writes.
func Stamps(home string) string { return filepath.Join(home, "stamps") }

// Stamp is the file that holds a moment, in Unix nanoseconds.
func (o Order) Stamp(home string, m Moment) string {
	return filepath.Join(Stamps(home), o.Name+"."+string(m))
}

// Script is the file of shell commands that a scripted agent runs in its tree.
func (o Order) Script(home string) string { return filepath.Join(Stamps(home), o.Name+".sh") }

// Gate is the file whose lock holds gated agents back.
func Gate(home string) string { return filepath.Join(Stamps(home), "gate") }
