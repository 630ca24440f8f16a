package standin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxPrompt is where agy silently cuts a prompt.
const maxPrompt = 191_000

// Main runs the stand-in on os.Args, and returns its exit code.
func Main() int {
	opts, err := parseFlags(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	if opts.version {
		fmt.Println(version())
		return 0
	}
	code, err := serve(opts)
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		opts.printResult(result{Status: "ERROR", Error: err.Error(), Finished: "error"})
		return 1
	}
	return code
}

func serve(opts *options) (int, error) {
	if err := opts.check(); err != nil {
		return 0, err
	}
	prompt, err := readPrompt(opts)
	if err != nil {
		return 0, err
	}
	if prompt == "/usage" && !opts.noSlash {
		return printUsage(opts), nil
	}
	if prompt, err = follow(prompt[:min(len(prompt), maxPrompt)]); err != nil {
		return 0, err
	}
	c, err := openConversation(opts.conversation)
	if err != nil {
		return 0, err
	}
	return (&turn{opts: opts, conversation: c}).run(prompt)
}

func readPrompt(opts *options) (string, error) {
	if opts.prompt != "" {
		return opts.prompt, nil
	}
	input, err := io.ReadAll(os.Stdin)
	if err != nil || opts.input != "stream-json" {
		return string(input), err
	}
	if bytes.Contains(bytes.TrimSpace(input), []byte("\n")) {
		return "", errors.New("the stand-in takes one line of input, since each line is a turn")
	}
	var line struct {
		Event   string
		Message struct{ Content string }
	}
	if err := json.Unmarshal(input, &line); err != nil {
		return "", fmt.Errorf("invalid stream-json input: %w", err)
	}
	if line.Event != "user" || line.Message.Content == "" {
		return "", errors.New("invalid stream-json input: want a user event with content")
	}
	return line.Message.Content, nil
}

// follow reads the file that a prompt points to, as a model would.
func follow(prompt string) (string, error) {
	first, rest, _ := strings.Cut(prompt, "\n\n")
	if !strings.HasSuffix(first, "they are in this file:") {
		return prompt, nil
	}
	path, _, _ := strings.Cut(rest, "\n")
	text, err := os.ReadFile(path)
	return string(text), err
}

func statePath(parts ...string) string {
	return filepath.Join(os.Getenv("HOME"), ".gemini/antigravity-cli", filepath.Join(parts...))
}

// knob reads a file by which a test changes how probes are answered.
func knob(name string) string {
	text, _ := os.ReadFile(statePath("standin-" + name)) // it is usually absent
	return strings.TrimSpace(string(text))
}

func version() string { return cmp.Or(knob("version"), "1.5.14") }
