// Command agent is the benchmark's stand-in for agy. It obeys the order in its
// prompt, which comes on stdin or after -p, and notes in ~/stamps when it
// started and ended. It approves of all that it reviews.
// It imports little, since its own start-up is in every figure.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"subagy/cmd/bench/order"
)

const (
	report = `{"summary":"Done.","files_changed":[],"tests_passed":true}`
	review = `{"verdict":"approve","summary":"Fine.","findings":[],"next_steps":[]}`
	step   = `{"event":"step_update","step_update":{"step_index":%d,"state":"DONE",%s}}` + "\n"
)

func main() {
	if err := run(time.Now(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
}

func run(started time.Time, args []string) error {
	if slices.Contains(args, "--version") {
		fmt.Println("1.5.14")
		return nil
	}
	schema := value(args, "--json-schema")
	if strings.Contains(schema, `"findings"`) { // any order in this prompt was the reviewed job's
		greet("review")
		answer(os.Stdout, 0, "review", review)
		return nil
	}
	prompt := value(args, "-p")
	if prompt == "" {
		text, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		prompt = string(text)
	}
	o, err := order.Find(prompt)
	if name, resumed := strings.CutPrefix(value(args, "--conversation"), "c-"); err != nil && resumed { // a repair, which it leaves undone
		greet(name)
		answer(os.Stdout, 0, name, report)
		return nil
	} else if err != nil {
		return err
	}
	home := os.Getenv("HOME")
	if err := stamp(o.Stamp(home, order.Started), started); err != nil {
		return err
	}

	greet(o.Name)
	if o.Gated {
		if err := pass(order.Gate(home)); err != nil {
			return err
		}
	}
	if o.Scripted {
		script := exec.Command("sh", "-e", o.Script(home))
		script.Stdout, script.Stderr = os.Stderr, os.Stderr
		if err := script.Run(); err != nil {
			return err
		}
	}
	out := bufio.NewWriter(os.Stdout)
	steps := chatter(out, o.LogBytes)
	time.Sleep(time.Until(started.Add(o.Length)))
	if err := edit(o); err != nil {
		return err
	}
	structured := report
	if schema == "" {
		structured = "null"
	}
	answer(out, steps, o.Name, structured)
	return errors.Join(out.Flush(), stamp(o.Stamp(home, order.Exited), time.Now()))
}

// value is the argument after flag, or "".
func value(args []string, flag string) string {
	if i := slices.Index(args, flag); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func stamp(path string, at time.Time) error {
	return os.WriteFile(path, strconv.AppendInt(nil, at.UnixNano(), 10), 0o600)
}

// pass blocks for as long as the benchmark holds the gate's lock.
func pass(gate string) error {
	f, err := os.Open(gate)
	if err != nil {
		return err
	}
	defer f.Close()
	return syscall.Flock(int(f.Fd()), syscall.LOCK_SH)
}

// chatter prints size bytes of a long session, most of it tools' output, and returns how many steps that took.
func chatter(out io.Writer, size int) (steps int) {
	tool := `"step_type":"tool","tool_name":"run_command","tool_info":{"parameters":{"CommandLine":"make test"},"output":"` +
		strings.Repeat("ok ", 600) + `"}`
	words := `"step_type":"agent_response","text_delta":"That passes, so I will go on to the next file.\n"`
	for size > 0 {
		n, _ := fmt.Fprintf(out, step+step, steps, tool, steps+1, words)
		size, steps = size-max(n, 1), steps+2
	}
	return steps
}

func edit(o order.Order) error {
	for i := range o.Files {
		path := filepath.Join("work", o.Folder, strconv.Itoa(i/100), strconv.Itoa(i)+".txt")
		text := strings.Repeat(fmt.Sprintf("file %d, as %s wrote it\n", i, o.Name), 10)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func greet(conversation string) {
	fmt.Printf(`{"event":"init","conversation_id":"c-%s","init":{"model":"stand-in"}}`+"\n", conversation)
}

func answer(out io.Writer, steps int, conversation, structured string) {
	fmt.Fprintf(out, step+step, steps, `"step_type":"agent_response","text_delta":"Done.\n"`, steps+1, `"step_type":"finish"`)
	fmt.Fprintf(out, `{"event":"result","result":{"conversation_id":"c-%s","status":"SUCCESS","response":"Done.\n","structured_output":%s,`+
		`"usage":{"input_tokens":100,"output_tokens":20,"total_tokens":120},"num_turns":1}}`+"\n", conversation, structured)
}
