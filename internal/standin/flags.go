package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

type options struct {
	prompt, input, output string
	model, effort         string
	conversation, logFile string
	settings, schemaFlag  string
	dirs                  []string
	timeout               time.Duration
	version, noSlash      bool
	skipPermissions       bool

	schema *schema
}

var efforts = []string{"low", "medium", "high", "xhigh", "max"}

func parseFlags(args []string) (*options, error) {
	o := &options{}
	set := flag.NewFlagSet("agy", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, name := range []string{"p", "print", "prompt"} {
		set.StringVar(&o.prompt, name, "", "")
	}
	set.StringVar(&o.input, "input-format", "text", "")
	set.StringVar(&o.output, "output-format", "text", "")
	set.StringVar(&o.model, "model", "", "")
	set.StringVar(&o.effort, "effort", "", "")
	set.StringVar(&o.conversation, "conversation", "", "")
	set.StringVar(&o.logFile, "log-file", "", "")
	set.StringVar(&o.schemaFlag, "json-schema", "", "")
	set.DurationVar(&o.timeout, "print-timeout", 0, "")
	set.BoolVar(&o.version, "version", false, "")
	set.BoolVar(&o.noSlash, "disable-slash-commands", false, "")
	set.BoolVar(&o.skipPermissions, "dangerously-skip-permissions", false, "")
	set.Bool("sandbox", false, "")
	set.String("mode", "", "")
	set.Func("add-dir", "", func(dir string) error { o.dirs = append(o.dirs, dir); return nil })
	v := make([]int, 3)
	if _, err := fmt.Sscanf(version(), "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil || slices.Compare(v, []int{1, 4, 10}) >= 0 {
		set.StringVar(&o.settings, "settings", "", "")
	}
	switch err := set.Parse(args); {
	case err != nil:
		return nil, errors.New(strings.Replace(err.Error(), "flag provided", "flags provided", 1))
	case set.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q", set.Arg(0))
	case !slices.Contains([]string{"text", "json", "stream-json"}, o.output):
		return nil, fmt.Errorf("invalid --output-format %q", o.output)
	case o.input != "text" && (o.input != "stream-json" || o.output != "stream-json"):
		return nil, errors.New("--input-format must be text, or stream-json with --output-format stream-json")
	}
	return o, nil
}

// check makes the refusals that agy makes after reading its flags.
func (o *options) check() error {
	invalid := fmt.Sprintf("invalid model selection (--model %q --effort %q): ", o.model, o.effort)
	family, _, _ := strings.Cut(o.model, "-")
	suffix := o.model[strings.LastIndex(o.model, "-")+1:]
	switch {
	case o.model != "" && !slices.Contains([]string{"gemini", "claude", "gpt"}, family):
		return fmt.Errorf("%smodel %s is not recognized as a known model or custom model in settings", invalid, o.model)
	case o.effort != "" && !slices.Contains(efforts, o.effort):
		return fmt.Errorf("%smodel has no %q effort", invalid, o.effort)
	case o.effort != "" && slices.Contains(efforts, suffix) && suffix != o.effort:
		return fmt.Errorf("%smodel conflicts with --effort=%s", invalid, o.effort)
	}
	if o.settings != "" {
		if text, err := inlineOrFile(o.settings); err != nil || !json.Valid(text) {
			return errors.New("invalid --settings")
		}
	}
	if o.logFile != "" {
		if err := os.WriteFile(o.logFile, []byte("stand-in started\n"), 0o600); err != nil {
			return err
		}
	}
	if o.schemaFlag == "" {
		return nil
	}
	text, err := inlineOrFile(o.schemaFlag)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&o.schema); err != nil {
		return fmt.Errorf("INVALID_ARGUMENT (code 400): unsupported schema: %w", err)
	}
	if o.schema == nil || o.schema.Type != "object" {
		return errors.New(`--json-schema must have "type":"object" at its root`)
	}
	return nil
}

// schema has only the keywords that agy is known to take.
type schema struct {
	Type                 string
	Description          string
	Enum                 []string
	Required             []string
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties bool
}

func inlineOrFile(value string) ([]byte, error) {
	if strings.HasPrefix(value, "{") {
		return []byte(value), nil
	}
	return os.ReadFile(value)
}
