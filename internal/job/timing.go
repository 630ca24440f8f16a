package job

// Segment is a part of a round's time. Every instant belongs to exactly one.
type Segment string

// The segments of a round.
const (
	SegQueue      Segment = "queue"       // waiting for jobs, a slot or a quota
	SegSetup      Segment = "setup"       // readying the tree
	SegFirstEvent Segment = "first_event" // the agent's start to its first event
	SegFirstToken Segment = "first_token" // from there to its first word or tool call
	SegGeneration Segment = "generation"
	SegTools      Segment = "tools"
	SegRetries    Segment = "retries" // the agent's own retries, and attempts that failed
	SegTail       Segment = "tail"    // its last event to its work being saved
	SegChecks     Segment = "checks"
)

// Segments lists them in the order they begin.
var Segments = []Segment{SegQueue, SegSetup, SegFirstEvent, SegFirstToken, SegGeneration, SegTools, SegRetries, SegTail, SegChecks}

// Timing is a round's milliseconds by segment. One that is absent is unknown.
type Timing map[Segment]int64
