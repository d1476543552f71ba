package api

import "bobbin/shared/transcript"

// Agent is the other agent that a thread works for, through `bobbin mcp`.
type Agent struct {
	Name   string `json:"name" jsonschema:"What it calls itself, which nothing checks."`
	Drives bool   `json:"drives,omitempty" jsonschema:"It makes the calls itself, and the thread has no model. Otherwise it has handed over a task."`
}

// AgentVerb is what another agent asks of a browser.
type AgentVerb string

// The verbs. None answers a question.
const (
	// AgentCall begins a tool call in the thread, or in a new one if that is gone.
	AgentCall AgentVerb = "call"
	// AgentTask begins a thread with the browser's default model.
	AgentTask AgentVerb = "task"
	// AgentFollow waits a moment for a call or a task to end. It begins nothing, so it can be repeated.
	AgentFollow AgentVerb = "follow"
	AgentStop   AgentVerb = "stop"
	// AgentRead reads one of a task's files.
	AgentRead AgentVerb = "read"
)

// AgentRequest is the params of agents.ask.
type AgentRequest struct {
	Do      AgentVerb `json:"do"`
	Agent   string    `json:"agent,omitempty" jsonschema:"The name to show."`
	Browser string    `json:"browser,omitempty" jsonschema:"From an earlier answer: only that browser may take it."`
	Thread  string    `json:"thread,omitempty"`
	Message int64     `json:"message,omitempty" jsonschema:"To follow a call: from its first answer."`
	Tool    string    `json:"tool,omitempty"`
	Input   string    `json:"input,omitempty" jsonschema:"A task's prompt, or else the arguments as JSON."`
}

// AgentState says what came of a request.
type AgentState string

// The states of an answer.
const (
	AgentEnded AgentState = "ended"
	// AgentPending has a text that says what the call or the task waits for.
	AgentPending AgentState = "pending"
	// AgentOff and AgentAway mean that no browser acted on the request.
	AgentOff  AgentState = "off"
	AgentAway AgentState = "away"
	// AgentLost means that a browser may have.
	AgentLost AgentState = "lost"
)

// AgentAnswer is the result of agents.ask.
type AgentAnswer struct {
	State   AgentState `json:"state"`
	Browser string     `json:"browser,omitempty"`
	Thread  string     `json:"thread,omitempty"`
	Message int64      `json:"message,omitempty"`

	Outcome transcript.Outcome `json:"outcome,omitempty" jsonschema:"Once it has ended."`
	Text    string             `json:"text,omitempty" jsonschema:"Led by the outcome, unless that is ok."`
	Images  []transcript.Image `json:"images,omitempty"`
}

// AgentTake is the params of agents.take.
type AgentTake struct {
	Request string `json:"request" jsonschema:"The source of an event of the type agent."`
	Browser string `json:"browser" jsonschema:"The id of its host store."`
	Taker   string `json:"taker,omitempty" jsonschema:"A random id. Without one, the browser declines, as otherAgents is off."`
}

// AgentReply is the params of agents.reply.
type AgentReply struct {
	AgentTake
	Answer AgentAnswer `json:"answer"`
}
