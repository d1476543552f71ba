package turn

import "bobbin/shared/transcript"

// Head is all that a decision depends on.
type Head struct {
	Revision  int64
	State     State
	Workspace string
	Context   Context
	// NextMessage is the id that the next entry gets.
	NextMessage int64
	// Queued is the oldest message that waits to join, of QueueLength.
	Queued      transcript.Message
	QueueLength int
	// Reports holds those that have come for the state's tasks.
	Reports map[int64]string
	// Room is how many more revisions the thread can hold.
	Room int64

	// Now is in Unix milliseconds.
	Now int64
	// Source and Window are the model of the next request and its context size in tokens.
	Source transcript.Source
	Window int64
	// Setup is the system prompt and tools that this host would choose now.
	Setup  transcript.Setup
	Limits Limits
	// Grants tells a model what its scripts may fetch. It is empty if they may fetch nothing.
	Grants string
	// ScriptAccount says which calls the script has made, for a result that abandons it.
	ScriptAccount string
	// Listeners are the packs that hear when the model has finished.
	Listeners []string
}

// Limits are the engine's limits that bear on a decision.
type Limits struct {
	Intents   int
	Calls     int
	Waits     int
	StepBytes int
}

// Proposal is the next revision. The store takes all of it or none.
type Proposal struct {
	// Expected is the head that the decision saw.
	Expected  int64
	Entries   []transcript.Message
	State     State
	Workspace string
	// Dequeue means that the oldest queued message is among the entries.
	Dequeue bool
	// Close says what becomes of the open intents, before Intents are added.
	Close   Close
	Intents []Intent
	// Inner is the result of a script's call, which no entry holds.
	Inner *transcript.Report
}

// Close is what a proposal does to the open intents.
type Close int

// The ways to close intents.
const (
	CloseNone Close = iota
	// CloseFirst closes the intent whose receipt the proposal adopts.
	CloseFirst
	// CloseAll also cancels the rest.
	CloseAll
)

// IntentKind is a sort of effect.
type IntentKind string

// The kinds of intent.
const (
	IntentModel   IntentKind = "model"
	IntentSummary IntentKind = "summary"
	IntentTool    IntentKind = "tool"
	// IntentPack tells a pack that the model has finished.
	IntentPack IntentKind = "pack"
)

// Intent is an effect that a revision asks for. Intents run in order.
type Intent struct {
	Kind IntentKind `json:"kind"`

	// Reply and Call name a tool call: its message, and its place among the calls.
	Reply int64 `json:"reply,omitempty"`
	Call  int   `json:"call,omitempty"`
	// Inner, from 1, makes it the intent of one of the calls that the call's script makes.
	Inner int `json:"inner,omitempty"`
	// Approval is the token of the question that the user allowed.
	Approval string `json:"approval,omitempty"`

	Pack string `json:"pack,omitempty"`

	// Source and Window are the model of a request, and its context size.
	Source *transcript.Source `json:"source,omitempty"`
	Window int64              `json:"window,omitempty"`
	// Until is where a summary's piece ends in the text that is being summarised.
	Until int `json:"until,omitempty"`

	// NotBefore delays a request, in Unix milliseconds, for Reason.
	NotBefore int64  `json:"notBefore,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

// Observation is one thing that happened to a thread.
type Observation interface{ apply(*decision) error }

// ConflictError is Decide's error: the observation does not fit the state. It is worded for the user.
type ConflictError string

func (c ConflictError) Error() string { return string(c) }
