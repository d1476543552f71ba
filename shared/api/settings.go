package api

import "bobbin/shared/transcript"

// Approval says when page tools ask first.
type Approval string

// The approval modes.
const (
	ApprovalFull Approval = "full"
	ApprovalAuto Approval = "auto"
	ApprovalAsk  Approval = "ask"
)

// Settings hold for every thread.
type Settings struct {
	PageRead      bool      `json:"pageRead" jsonschema:"Threads may read tabs and open their own."`
	PageAct       bool      `json:"pageAct" jsonschema:"Threads may click and type in tabs."`
	Approval      Approval  `json:"approval"`
	ResendUnknown bool      `json:"resendUnknown" jsonschema:"A model request whose outcome is unknown is sent again without asking."`
	DefaultModel  *ModelRef `json:"defaultModel,omitempty" jsonschema:"What the panel starts new threads with."`

	Instructions string  `json:"instructions,omitempty" jsonschema:"Standing instructions, added to every thread's system prompt."`
	ThreadLimit  float64 `json:"threadLimit,omitempty" jsonschema:"The most that one thread may spend, in US dollars. Absent for no limit."`
	DayLimit     float64 `json:"dayLimit,omitempty" jsonschema:"The most that all threads may spend in a day."`

	SearchURL string             `json:"searchUrl,omitempty" jsonschema:"The search engine that the user chose, with %s for the query."`
	Blocked   []string           `json:"blocked,omitempty" jsonschema:"Hosts that no page tool reaches, with their subdomains."`
	Grants    []transcript.Grant `json:"grants,omitempty" jsonschema:"What the user has allowed always."`

	OtherAgents bool `json:"otherAgents,omitempty" jsonschema:"Agents on the paired host may use the page tools and hand over tasks, through bobbin mcp."`
}

// SettingsChange holds the settings to change.
type SettingsChange struct {
	PageRead      *bool     `json:"pageRead,omitempty"`
	PageAct       *bool     `json:"pageAct,omitempty"`
	Approval      Approval  `json:"approval,omitempty"`
	ResendUnknown *bool     `json:"resendUnknown,omitempty"`
	DefaultModel  *ModelRef `json:"defaultModel,omitempty"`

	Instructions *string  `json:"instructions,omitempty"`
	ThreadLimit  *float64 `json:"threadLimit,omitempty" jsonschema:"0 removes the limit."`
	DayLimit     *float64 `json:"dayLimit,omitempty" jsonschema:"0 removes the limit."`
	SearchURL    *string  `json:"searchUrl,omitempty" jsonschema:"Empty brings back the default."`

	OtherAgents *bool `json:"otherAgents,omitempty" jsonschema:"Turning it off stops all that is under way for them. A change of host turns it off."`
}
