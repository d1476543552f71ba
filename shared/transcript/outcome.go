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

// Progress is how far a turn's work has come.
type Progress struct {
	Text    string `json:"text"`
	Percent *int   `json:"percent,omitempty" jsonschema:"From 0 to 100. Absent when it is not known."`
	Pack    string `json:"pack,omitempty" jsonschema:"The pack that says so. Absent for the model."`
}
