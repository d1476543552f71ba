package transcript

// Run marks the note that begins a run of a saved script. A code call that no model made follows it, and then the result.
type Run struct {
	Script    string `json:"script"`
	Name      string `json:"name"`
	Number    int64  `json:"number"`
	Scheduled bool   `json:"scheduled,omitempty"`
	After     int64  `json:"after,omitempty" jsonschema:"The id of the message before this run and any directly before it. Of such a series, a model is sent only the last."`
}
