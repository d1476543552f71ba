package transcript

import "fmt"

// Outcome is how an effect or a tool call ended.
type Outcome string

// The outcomes. Every one but OutcomeUnknown and OutcomeStopped says for certain what happened.
const (
	OutcomeOK      Outcome = "ok"
	OutcomeError   Outcome = "error"
	OutcomeDenied  Outcome = "denied"
	OutcomeStopped Outcome = "stopped"
	OutcomeUnknown Outcome = "unknown"
	// OutcomeQuestion means that nothing was done, and the user must answer first.
	OutcomeQuestion Outcome = "question"
	// OutcomeUnsent means that an attempt was reserved but its effect never began.
	OutcomeUnsent Outcome = "unsent"
)

// Report is what came of a tool call, or of one step of it.
type Report struct {
	Outcome Outcome `json:"outcome"`
	// Text has no outcome prefix; ForModel adds it.
	Text     string    `json:"text,omitempty"`
	Images   []Image   `json:"images,omitempty"`
	Page     *Page     `json:"page,omitempty"`
	Question *Question `json:"question,omitempty"`
	Progress *Progress `json:"-"`

	// File and Whole go into the workspace when the report is taken in. Whole is all of a page of which Text has a part.
	File  *File  `json:"file,omitempty"`
	Whole string `json:"whole,omitempty"`
	// Doubt is the alias of the MCP tool whose call failed, and may have taken effect even so.
	Doubt string `json:"doubt,omitempty"`
}

// File is a download.
type File struct {
	// Path is where the model wants it: a file, a folder with a slash at its end, or empty.
	Path string `json:"path,omitempty"`
	// Name is what its site calls it.
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Reportf builds a report with formatted text.
func Reportf(outcome Outcome, format string, args ...any) Report {
	return Report{Outcome: outcome, Text: fmt.Sprintf(format, args...)}
}

// ForModel is the report's text, led by its outcome unless that is a success.
func (r Report) ForModel() string {
	if r.Outcome == OutcomeOK {
		return r.Text
	}
	return string(r.Outcome) + ": " + r.Text
}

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
