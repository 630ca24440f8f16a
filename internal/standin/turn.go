package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const forEver = 24 * time.Hour

// turn is one prompt's worth of work.
type turn struct {
	*conversation
	opts *options

	announced bool
	response  string
	report    json.RawMessage
	spend     usage
	tool      object          // the tool step under way
	asked     map[string]bool // the functions without arguments that the script called
}

func (t *turn) run(prompt string) (int, error) {
	t.asked, t.spend = map[string]bool{}, usage{Input: 100, Output: 20}
	t.hear(prompt)
	if err := t.save(); err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	if !slices.Contains(strings.Split(t.Script, "\n"), "# no init") {
		t.announce()
	}
	code, err := t.play(prompt, signals)
	if err != nil {
		return 0, err
	}
	for t.asked["linger"] {
		if <-signals; !t.asked["stubborn"] {
			return 1, nil
		}
	}
	return code, nil
}

// play runs the script and ends the turn, returning the exit code.
func (t *turn) play(prompt string, signals <-chan os.Signal) (int, error) {
	if t.Script == "" {
		return t.succeed()
	}
	s, err := t.start(prompt)
	if err != nil {
		return 0, err
	}
	var deadline <-chan time.Time
	if t.opts.timeout > 0 {
		deadline = time.After(t.opts.timeout)
	}
	for {
		kind := "timeout"
		select {
		case <-s.ended:
			return t.succeed()
		case o := <-s.orders:
			if o.verb == "fail" {
				defer s.ack()
				return t.fail(o.first, o.second)
			}
			if err := t.obey(o); err != nil {
				s.kill()
				return 0, err
			}
			s.ack()
			continue
		case <-signals:
			kind = "interrupted"
		case <-deadline:
		}
		if !t.asked["stubborn"] {
			s.kill()
			return t.fail(kind, "")
		}
	}
}

func (t *turn) start(prompt string) (*script, error) {
	dir := ""
	if len(t.opts.dirs) == 0 {
		dir = statePath("scratch")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	file := statePath("brain", t.ID, fmt.Sprintf("prompt-%d.md", t.Turns))
	if err := os.WriteFile(file, []byte(prompt), 0o600); err != nil {
		return nil, err
	}
	return startScript(t.Script, dir, "TURN="+strconv.Itoa(t.Turns), "PROMPT_FILE="+file,
		"CONVERSATION="+t.ID, "ARGS="+strings.Join(os.Args[1:], "\n"))
}

func (t *turn) obey(o order) error {
	switch o.verb {
	case "say":
		t.say(o.first + "\n")
	case "tool":
		t.tool = object{"name": "run_command", "parameters": object{"CommandLine": o.first}}
		t.step("tool", "ACTIVE", object{"tool_name": "run_command", "tool_info": t.tool})
	case "tool_done":
		t.tool["output"] = "Command exited with code " + o.first + "."
		t.step("tool", "DONE", object{"tool_name": "run_command", "tool_info": t.tool})
	case "report":
		if t.report = json.RawMessage(o.first); !json.Valid(t.report) {
			return errors.New("the script's report is not JSON: " + o.first)
		}
	case "tokens":
		_, err := fmt.Sscan(o.first+" "+o.second, &t.spend.Input, &t.spend.Output)
		return err
	case "retry":
		t.step("error_message", "DONE", object{})
	case "raw":
		fmt.Println(o.first)
	case "forget":
		t.forgotten = true
		return t.save()
	default:
		t.asked[o.verb] = true
	}
	return nil
}

func (t *turn) announce() {
	if t.announced {
		return
	}
	t.announced = true
	dir, _ := os.Getwd() // it is only shown
	init := object{"cwd": dir, "tools": []string{"read_file", "write_file", "run_command"}, "permission_mode": "request-review"}
	if t.opts.skipPermissions {
		init["permission_mode"] = "always-proceed"
	}
	if t.opts.model != "" {
		init["model"] = t.opts.model
	}
	t.opts.printEvent(object{"event": "init", "conversation_id": t.ID, "init": init})
	t.step("user_input", "DONE", object{})
}

func (t *turn) step(kind, state string, fields object) {
	t.announce()
	fields["conversation_id"], fields["step_index"], fields["step_type"], fields["state"] = t.ID, t.Steps, kind, state
	t.opts.printEvent(object{"event": "step_update", "step_update": fields})
	if state != "ACTIVE" {
		t.Steps++
	}
}

// say sends text in two pieces, the last of them on the DONE step, as agy does.
func (t *turn) say(text string) {
	t.response += text
	t.transcribe("MODEL", "PLANNER_RESPONSE", text)
	t.step("agent_response", "ACTIVE", object{"text_delta": strings.TrimSuffix(text, "\n")})
	t.step("agent_response", "DONE", object{"text_delta": "\n"})
}
