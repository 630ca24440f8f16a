package standin

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// object is a JSON object that is only ever written.
type object = map[string]any

type usage struct {
	Input     int `json:"input_tokens"`
	Output    int `json:"output_tokens"`
	Thinking  int `json:"thinking_tokens"`
	CacheRead int `json:"cache_read_tokens"`
	Total     int `json:"total_tokens"`
}

type result struct {
	Conversation string          `json:"conversation_id"`
	Status       string          `json:"status"`
	Response     string          `json:"response"`
	Error        string          `json:"error,omitempty"`
	Seconds      float64         `json:"duration_seconds"`
	Turns        int             `json:"num_turns"`
	Structured   json.RawMessage `json:"structured_output,omitempty"`
	Usage        usage           `json:"usage"`
	Denied       []object        `json:"denied_actions,omitempty"`
	Finished     string          `json:"finished_reason,omitempty"`
	Command      object          `json:"command,omitempty"`
}

func printJSON(w io.Writer, value any) {
	if err := json.NewEncoder(w).Encode(value); err != nil {
		fmt.Fprintln(os.Stderr, "warning:", err)
	}
}

func (o *options) printEvent(event object) {
	if o.output == "stream-json" {
		printJSON(os.Stdout, event)
	}
}

func (o *options) printResult(r result) {
	switch o.output {
	case "stream-json":
		o.printEvent(object{"event": "result", "result": r})
	case "json":
		printJSON(os.Stdout, r)
	default:
		fmt.Print(r.Response)
	}
}
