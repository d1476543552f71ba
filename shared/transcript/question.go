package transcript

import "slices"

// QuestionKind says what allowing a question does.
type QuestionKind string

// The kinds of question.
const (
	// QuestionSwitch offers to turn on the settings that it names.
	QuestionSwitch QuestionKind = "switch"
	// QuestionApproval asks for leave to do one thing.
	QuestionApproval QuestionKind = "approval"
	// QuestionHandover asks the user to do something in a tab, and to allow once that is done.
	QuestionHandover QuestionKind = "handover"
	// QuestionConfirm takes a yes or a no. It and the following grant nothing.
	QuestionConfirm QuestionKind = "confirm"
	QuestionChoose  QuestionKind = "choose"
	QuestionText    QuestionKind = "text"
	QuestionForm    QuestionKind = "form"
)

// GrantKind is a kind of action on a site.
type GrantKind string

// The kinds of grant.
const (
	// GrantVisit covers opening a site's pages, and the steps that only look around or fill in.
	GrantVisit  GrantKind = "visit"
	GrantSubmit GrantKind = "submit"
	GrantBuy    GrantKind = "buy"
	GrantDelete GrantKind = "delete"
	GrantUpload GrantKind = "upload"
	// GrantOther covers the actions whose effect cannot be told.
	GrantOther GrantKind = "other"
)

// Grant is the user's lasting leave for one kind of action on one origin.
type Grant struct {
	Origin string    `json:"origin"`
	Kind   GrantKind `json:"kind"`
}

// Question is what a waiting thread asks the user.
type Question struct {
	ID       string       `json:"id" jsonschema:"Set by the engine; pass it to turn.answer."`
	Kind     QuestionKind `json:"kind"`
	Text     string       `json:"text"`
	Detail   string       `json:"detail,omitempty" jsonschema:"The whole URL or text that would leave the browser."`
	Switches []string     `json:"switches,omitempty" jsonschema:"The settings that allowing turns on: pageRead, pageAct or both."`
	Tab      int64        `json:"tab,omitempty" jsonschema:"The tab that it is about."`
	Always   *Grant       `json:"always,omitempty" jsonschema:"What answering with always grants."`
	Trust    *MCPTrust    `json:"trust,omitempty" jsonschema:"The tool that answering with always trusts."`
	Token    string       `json:"token,omitempty" jsonschema:"The executor's name for what was asked. It gets it back once the user allows."`
	Paired   bool         `json:"paired,omitempty" jsonschema:"A paired browser asks it, so only that browser's own panel can allow it. It can be declined anywhere."`

	Fields []Field `json:"fields,omitempty" jsonschema:"What a form asks for. The kinds choose and text have one, named answer."`
	Pack   string  `json:"pack,omitempty" jsonschema:"The pack that asks."`
}

// WantsAnswer reports whether a question asks for the user's word, and not for leave to act.
func (q Question) WantsAnswer() bool {
	return slices.Contains([]QuestionKind{QuestionConfirm, QuestionChoose, QuestionText, QuestionForm}, q.Kind)
}
