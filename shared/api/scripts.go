package api

import "bobbin/shared/transcript"

// ScriptCallsParams are the params of code.calls.
type ScriptCallsParams struct {
	Thread  string `json:"thread"`
	Message int64  `json:"message" jsonschema:"The id of the message that holds the code call."`
	Call    string `json:"call" jsonschema:"The id of that call."`
	After   int    `json:"after,omitempty" jsonschema:"Only the calls with a higher number."`
}

// ScriptCall is one call that a script made.
type ScriptCall struct {
	Number    int                `json:"number" jsonschema:"From 1, in the order in which they ran."`
	Attempt   string             `json:"attempt"`
	Name      string             `json:"name" jsonschema:"A tool, or a function such as files.read or model.ask."`
	Arguments string             `json:"arguments" jsonschema:"JSON, with long values cut after about 1,000 bytes."`
	Outcome   transcript.Outcome `json:"outcome,omitempty" jsonschema:"Absent while it runs."`
	Text      string             `json:"text,omitempty" jsonschema:"Its result, cut after 1,000 bytes."`
	Page      *transcript.Page   `json:"page,omitempty"`
	StepsDone int                `json:"stepsDone,omitempty" jsonschema:"For a page_act that did not succeed: how many of its steps did."`
}

// ScriptCallList is the result of code.calls.
type ScriptCallList struct {
	Calls []ScriptCall `json:"calls"`
}
