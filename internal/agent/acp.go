package agent

import "cmp"

// acpAgent is the adapter for any program that speaks the Agent Client Protocol
// on its stdin and stdout.
type acpAgent struct {
	*program
	needs func() Needs
	// launch gives the program's arguments and variables. It clears what it has
	// passed on of the request's Model, and the rest is set over the protocol.
	launch func(*Request) (Launch, error)
}

// newACPAgent is the adapter for a program under [agents.NAME].
func newACPAgent(name string, args []string, needs func() Needs) acpAgent {
	c := newCommand(name, args)
	c.models = "Use a model that " + name + " offers, or choose one in its own settings."
	return acpAgent{c.program, needs, func(req *Request) (Launch, error) {
		if req.ReadOnly {
			return Launch{Args: args, Env: []string{readOnlyEnv}}, nil
		}
		return Launch{Args: args}, nil
	}}
}

func (a acpAgent) Needs() Needs { return a.needs() }

// Quota is by model, since one program may draw on many providers.
func (a acpAgent) Quota(model string) string { return a.name + "/" + cmp.Or(model, "default") }

// Validate takes any effort, since the program lists its own only in a session.
func (a acpAgent) Validate(model, effort string) error { return a.validate(model, effort, effort) }

func (a acpAgent) Begin(req Request) (Launch, Stream, error) {
	if err := req.check(a); err != nil {
		return Launch{}, nil, err
	}
	prompt, err := req.promptWithSchema()
	if err != nil {
		return Launch{}, nil, err
	}
	launch, err := a.launch(&req)
	if err != nil {
		return Launch{}, nil, err
	}
	launch.Announces = true
	return launch, newACPStream(a.program, req, prompt), nil
}
