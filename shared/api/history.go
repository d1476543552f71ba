package api

import "bobbin/shared/transcript"

// MessagesParams are the params of messages.list.
type MessagesParams struct {
	Thread string `json:"thread"`
	Before int64  `json:"before,omitempty" jsonschema:"A message's id: returns the page before it."`
	Limit  int    `json:"limit,omitempty" jsonschema:"100 by default, 1,000 at most. A page of very large messages holds fewer."`
}

// MessagePage is the result of messages.list.
type MessagePage struct {
	Messages []transcript.Message `json:"messages"`
	More     bool                 `json:"more" jsonschema:"Older messages exist."`
}

// RewindParams are the params of threads.rewind.
type RewindParams struct {
	Thread   string `json:"thread"`
	Revision int64  `json:"revision"`
	Before   bool   `json:"before,omitempty" jsonschema:"Go to the revision's parent, and so drop its message too."`
}

// ForkParams are the params of threads.fork.
type ForkParams struct {
	Thread   string `json:"thread"`
	Revision int64  `json:"revision,omitempty" jsonschema:"The head by default."`
	Title    string `json:"title,omitempty"`
	Sealed   bool   `json:"sealed,omitempty" jsonschema:"For a thread on the paired host: copy what this engine kept of it when it moved, and ask the host nothing."`
}

// Line is a head that a rewind left behind.
type Line struct {
	Revision int64  `json:"revision" jsonschema:"Rewind to it to go back to the line."`
	Left     int64  `json:"left" jsonschema:"When it was left, in Unix milliseconds."`
	Preview  string `json:"preview" jsonschema:"The start of its last message."`
}

// LineList is the result of threads.lines.
type LineList struct {
	Lines []Line `json:"lines"`
}

// SearchParams are the params of threads.search.
type SearchParams struct {
	Query string `json:"query" jsonschema:"Words that must all occur in one message or title. Case and accents do not count, and a word may be a prefix."`
	Limit int    `json:"limit,omitempty" jsonschema:"50 by default, 200 at most."`
}

// SearchHit is one message or title that matches.
type SearchHit struct {
	Thread  string `json:"thread"`
	Title   string `json:"title"`
	Message int64  `json:"message,omitempty" jsonschema:"Absent when the title matched."`
	Before  string `json:"before" jsonschema:"The text just before the match."`
	Match   string `json:"match"`
	After   string `json:"after"`
}

// SearchHits is the result of threads.search.
type SearchHits struct {
	Hits []SearchHit `json:"hits"`
}
