package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"subagy/internal/job"
)

// record is what every adapter's stream keeps of an attempt. An adapter
// decodes its program's lines into calls on it, and it makes the events.
type record struct {
	*program
	req    Request
	answer job.Answer
	words  *words

	started  bool
	answered bool   // the program sent its final event
	failed   bool   // and that event told of a failure
	fault    string // in these words
	warning  string // the latest error that the program meant to get over

	calls  map[string]bool // tool calls under way
	events []job.Event     // made by the line being read
}

func newRecord(p *program, req Request) record {
	req.Prompt = ""
	return record{program: p, req: req, words: &words{wantsJSON: req.Schema != nil}, calls: map[string]bool{}}
}

// decode reads a line that holds a JSON object. A field of the wrong type is
// left empty, so that one odd value does not cost the whole event.
func decode(line []byte, into any) bool {
	if !isObject(line) {
		return false
	}
	err := json.Unmarshal(line, into)
	_, misfit := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || misfit
}

func isObject(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

func (r *record) emit(events ...job.Event) { r.events = append(r.events, events...) }

// flush hands over the events of the line just read.
func (r *record) flush() []job.Event {
	events := r.events
	r.events = nil
	return events
}

func (r *record) resuming() bool { return r.req.Conversation != "" }

// start notes the conversation. Only the first announcement counts.
func (r *record) start(id string) {
	if r.started {
		return
	}
	r.started = true
	if validID(id) {
		r.answer.Conversation = id
	}
	r.emit(job.Event{Kind: job.EventStarted, ID: r.answer.Conversation})
}

func (r *record) useModel(model string) {
	const most = 8
	model = oneLine(model)
	if model != "" && len(r.answer.Models) < most && !slices.Contains(r.answer.Models, model) {
		r.answer.Models = append(r.answer.Models, model)
	}
}

// toolInput has the parameters that say most about a call, as the programs spell them.
type toolInput struct {
	Command      string `json:"command"`
	CommandLine  string `json:"CommandLine"`
	Pattern      string `json:"pattern"`
	Query        string `json:"query"`
	URL          string `json:"url"`
	Path         string `json:"path"`
	FilePath     string `json:"file_path"`
	CamelPath    string `json:"filePath"`
	DirPath      string `json:"dir_path"`
	AbsolutePath string `json:"AbsolutePath"`
	TargetFile   string `json:"TargetFile"`
}

// subject is what the call is about, with a path shown from root.
func (in toolInput) subject(root string) string {
	return cmp.Or(in.Command, in.CommandLine, in.Pattern, in.Query, in.URL,
		strings.TrimPrefix(cmp.Or(in.Path, in.FilePath, in.CamelPath, in.DirPath, in.AbsolutePath, in.TargetFile), root+"/"))
}

// maxCalls bounds the tool calls that are tracked at once.
const maxCalls = 1000

// call notes that a tool call has begun, unless that is known.
func (r *record) call(id, tool string, in toolInput) {
	id = oneLine(id)
	if r.calls[id] || len(r.calls) >= maxCalls {
		return
	}
	r.calls[id] = true
	r.emit(r.words.stop()...)
	r.words.object = nil // what came before a tool call was not the answer
	r.emit(job.Event{Kind: job.EventTool, ID: id, Text: oneLine(tool + " " + in.subject(r.req.Root))})
}

// called notes that a tool call has ended, with its error if it had one.
func (r *record) called(id, problem string) {
	if id = oneLine(id); r.calls[id] {
		delete(r.calls, id)
		r.emit(job.Event{Kind: job.EventToolDone, ID: id, Text: oneLine(problem), Failed: problem != ""})
	}
}

// retry notes a failed model request that the program will make again.
func (r *record) retry(why string) {
	r.warning = tidy(why)
	r.emit(job.Event{Kind: job.EventRetry, Text: oneLine(r.warning)})
}

// spend counts tokens, leaving out figures that cannot be true.
func (r *record) spend(u job.Usage) {
	const most = 1 << 40
	for _, n := range []*int64{&u.Input, &u.Output, &u.Thinking, &u.CacheRead, &u.Total} {
		if *n < 0 || *n > most {
			*n = 0
		}
	}
	u.Total = cmp.Or(u.Total, u.Input+u.Output)
	if u != (job.Usage{}) {
		r.answer.Usage = r.answer.Usage.Plus(new(u))
		r.emit(job.Event{Kind: job.EventUsage, Usage: &u})
	}
}

// spendUpTo counts tokens from a figure that covers the whole conversation.
func (r *record) spendUpTo(total job.Usage) {
	if r.resuming() && cmp.Or(total.Total, total.Input+total.Output) >= r.req.Spent.Total {
		total = *total.Minus(&r.req.Spent)
	}
	r.spend(total)
}

// deliver takes the structured answer, if one was asked for and this is an object.
func (r *record) deliver(answer json.RawMessage) {
	if r.req.Schema != nil && isObject(answer) && len(answer) <= maxText {
		r.answer.Structured = bytes.TrimSpace(answer)
	}
}

// finish notes the program's final event.
func (r *record) finish(failed bool, fault string) {
	r.emit(r.words.stop()...)
	r.answered, r.failed, r.fault = true, failed, job.Clip(fault, maxFault)
	r.answer.Status = "SUCCESS"
	if failed {
		r.answer.Status = "ERROR"
	}
	r.answer.Turns = max(r.answer.Turns, 1)
	r.emit(job.Event{Kind: job.EventAnswered})
}

// oneLine makes text fit for a line of a log.
func oneLine(text string) string {
	return job.Clip(strings.Join(strings.Fields(job.Clip(text, 1000)), " "), 200)
}

// apiError is how the programs put an error in their streams.
type apiError struct {
	Message string `json:"message"`
}
