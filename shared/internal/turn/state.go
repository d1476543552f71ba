// Package turn makes a thread's decisions: (head, observation) -> proposal.
// It is pure: no I/O, no clock and no randomness.
package turn

import (
	"encoding/json"

	"bobbin/shared/transcript"
)

// Status is what a thread is doing. A thread has open intents only while it is Running.
type Status string

// The statuses, spelled as in the API.
const (
	Idle        Status = "idle"
	Running     Status = "running"
	Waiting     Status = "waiting"
	Stopped     Status = "stopped"
	Interrupted Status = "interrupted"
	Failed      Status = "failed"
)

// State is stored with every revision, so it holds references and counts, never history.
type State struct {
	Status Status `json:"status"`
	// Reason tells the user why a turn is not going on.
	Reason string `json:"reason,omitempty"`
	// Cause is the kind of failure behind it, if a model request or the linked folder is what failed.
	Cause    transcript.FailureKind `json:"cause,omitempty"`
	Question *transcript.Question   `json:"question,omitempty"`
	Unknown  *Unknown               `json:"unknown,omitempty"`

	// First is the id of the unfinished turn's first message.
	First int64 `json:"first,omitempty"`
	// Request is the id of the user's first message since a turn last finished.
	Request int64 `json:"request,omitempty"`
	// Owed means that the model has not answered the end of the transcript.
	Owed bool `json:"owed,omitempty"`

	// Reply is the id of the newest message with calls; Answered of its Calls have a result.
	Reply    int64 `json:"reply,omitempty"`
	Calls    int   `json:"calls,omitempty"`
	Answered int   `json:"answered,omitempty"`
	// Issued counts the calls that have had an intent.
	Issued int `json:"issued,omitempty"`
	// StepsDone counts the finished steps of the call that the turn is held at.
	StepsDone int `json:"stepsDone,omitempty"`

	// Answers holds what the user has answered to the step that is due, which runs again with them.
	Answers  []json.RawMessage    `json:"answers,omitempty"`
	Progress *transcript.Progress `json:"progress,omitempty"`
	Script   Script               `json:"script,omitzero"`

	// Waits and Overflows count the failures of the model request that is due.
	Waits     int `json:"waits,omitempty"`
	Overflows int `json:"overflows,omitempty"`
	// Repeats counts failed calls by their fingerprint.
	Repeats []Repeat `json:"repeats,omitempty"`
	// Doubts are the MCP tools with a call in doubt since the user's last message. Trust does not cover their next.
	Doubts []string `json:"doubts,omitempty"`

	// Setup and Summary are the ids of the entries in force.
	Setup   int64  `json:"setup,omitempty"`
	Summary int64  `json:"summary,omitempty"`
	Gauge   Gauge  `json:"gauge,omitzero"`
	Draft   *Draft `json:"draft,omitempty"`
	// Used is how many tokens the context holds.
	Used int64 `json:"used,omitempty"`

	// Deliveries counts the saves that were the agent's own work, such as downloads. Any other is the user's.
	Deliveries int64 `json:"deliveries,omitempty"`
	// Notes wait for the next model request.
	Notes []string `json:"notes,omitempty"`
	// GrantsTold is the fingerprint of what the model was last told of the HTTP grants.
	GrantsTold uint32 `json:"grantsTold,omitempty"`
	// Untold is what the user changed since the last model request.
	Untold Untold `json:"untold,omitzero"`

	// Tasks are those that the model awaits a report from. TasksStarted counts all since the user's last message.
	Tasks        []Task `json:"tasks,omitempty"`
	TasksStarted int    `json:"tasksStarted,omitempty"`

	Packs  Packs  `json:"packs,omitzero"`
	Folder Synced `json:"folder,omitzero"`

	// Tab is the tab last shared, and TabMessage the message that it came with.
	Tab        int64 `json:"tab,omitempty"`
	TabMessage int64 `json:"tabMessage,omitempty"`
}

// Unknown is the attempt that interrupted a turn.
type Unknown struct {
	Attempt string `json:"attempt"`
	// Tool is empty for a model request.
	Tool string `json:"tool,omitempty"`
	// Text is what is known about a tool's attempt.
	Text string `json:"text,omitempty"`
}

// LastAnswer is the newest of the answers, or nil.
func (s State) LastAnswer() json.RawMessage {
	if len(s.Answers) == 0 {
		return nil
	}
	return s.Answers[len(s.Answers)-1]
}

// Start is the state of a new thread.
func Start() State { return State{Status: Idle} }

// AtRest is the state that a head takes when a rewind, a fork or an import puts it
// at this revision. Nothing runs, and no question stays open.
func (s State) AtRest() State {
	if s.Status != Running && s.Status != Waiting {
		return s
	}
	s.Status, s.Question, s.Issued, s.StepsDone = Idle, nil, s.Answered, 0
	if s.Owed {
		s.Status, s.Reason = Stopped, "The thread is at a point in the middle of a turn."
	}
	return s
}
