package api

import "bobbin/shared/transcript"

// PageCallRef names a call that a host has for a thread's browser.
type PageCallRef struct {
	Thread  string `json:"thread"`
	Attempt string `json:"attempt" jsonschema:"The source of an event of the type page."`
}

// PageTake is the params of pages.take and pages.hold.
type PageTake struct {
	PageCallRef
	Taker string `json:"taker" jsonschema:"A random id. Only the first taker gets the call, and can ask again."`
}

// PageCall is one attempt at a page tool, or at one step of it.
type PageCall struct {
	Epoch   int64  `json:"epoch" jsonschema:"Rises with each new owner of the thread."`
	Tool    string `json:"tool"`
	Args    string `json:"args" jsonschema:"As JSON."`
	Tab     int64  `json:"tab,omitempty" jsonschema:"The tab that was last shared in the thread."`
	Message int64  `json:"message,omitempty" jsonschema:"The message that the tab came with."`
	Allowed bool   `json:"allowed,omitempty" jsonschema:"The call follows an answer. The browser goes by its own record of that."`
}

// PageHold is the result of pages.hold.
type PageHold struct {
	Wanted bool `json:"wanted" jsonschema:"False once the call has been stopped, given up or reported."`
}

// PageReport is the params of pages.report.
type PageReport struct {
	PageTake
	Report transcript.Report `json:"report"`
}

// QuestionRef names a thread's question.
type QuestionRef struct {
	Thread   string `json:"thread"`
	Question string `json:"question"`
}
