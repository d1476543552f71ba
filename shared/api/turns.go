package api

import "bobbin/shared/transcript"

// SendParams are the params of turn.send.
type SendParams struct {
	Thread    string          `json:"thread"`
	Text      string          `json:"text"`
	RequestID string          `json:"requestId,omitempty" jsonschema:"A repeated id has no second effect, even after a restart or a rewind."`
	Tab       *transcript.Tab `json:"tab,omitempty" jsonschema:"The tab that the message is about. The model learns its title and URL only if pageRead is on."`
	Files     []string        `json:"files,omitempty" jsonschema:"Workspace files or folders to attach, as from files.add. A folder ends with a slash. The model is told their paths, and shown the PNG, JPEG, GIF and WebP images. With files, text may be empty."`

	Mentions []transcript.Mention `json:"mentions,omitempty" jsonschema:"Other tabs, and selections in files: up to 16."`
}

// EditParams are the params of turn.edit.
type EditParams struct {
	SendParams
	Message int64 `json:"message" jsonschema:"The id of the user's message to replace."`
}

// ResumeParams are the params of turn.retry and turn.continue.
type ResumeParams struct {
	Thread  string `json:"thread"`
	Attempt string `json:"attempt,omitempty" jsonschema:"The unknown attempt that the caller saw. A stale one is a conflict."`
}

// AnswerParams are the params of turn.answer.
type AnswerParams struct {
	Thread   string `json:"thread"`
	Question string `json:"question" jsonschema:"The id of the thread's question."`
	Allow    bool   `json:"allow"`
	Always   bool   `json:"always,omitempty" jsonschema:"With allow: also grants what the question's always names."`

	Values []transcript.FieldValue `json:"values,omitempty" jsonschema:"With allow: the answers to the question's fields."`
}

// QueuedMessage is a durable message that has not yet joined the transcript.
type QueuedMessage struct {
	ID   int64  `json:"id"`
	Text string `json:"text" jsonschema:"Its first 2,000 bytes."`
}

// TakeBackParams are the params of turn.takeBack.
type TakeBackParams struct {
	Thread string `json:"thread"`
	Queued int64  `json:"queued,omitempty" jsonschema:"A queued message's id; the newest by default. One that has already joined is a conflict."`
}

// TakenBack is the result of turn.takeBack.
type TakenBack struct {
	Text   string          `json:"text" jsonschema:"The message, or all the user's messages of the rewound turn."`
	Files  []string        `json:"files,omitempty" jsonschema:"The files that were attached. They are still in the workspace."`
	Tab    *transcript.Tab `json:"tab,omitempty" jsonschema:"The tab that was shared with it."`
	Thread Thread          `json:"thread"`

	Mentions []transcript.Mention `json:"mentions,omitempty"`
}
