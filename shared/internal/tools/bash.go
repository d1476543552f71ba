package tools

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// Bash runs a command. WithRunner adds what the host's runner says of itself.
var Bash = Tool{
	Spec: transcript.ToolSpec{
		Name: "bash",
		Description: "Run a bash command in the workspace, with no input. " +
			"When it exits, its changes to files are saved and its processes end.",
		Schema: `{"type":"object","properties":{"command":{"type":"string"},"timeout":{"type":"integer","description":"Seconds; 120 by default"},` +
			`"background":{"type":"boolean","description":"Start a job, which sees the files as they are now"}},"required":["command"]}`,
	},
	NeedsRunner: true,
}

// BashCall is the arguments of bash.
type BashCall struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout,omitempty"`
	Background bool   `json:"background,omitempty"`
}

const (
	usualSeconds = 120
	// ShownOutputBytes is the most of a command's output that a model is shown at once.
	ShownOutputBytes = 30_000
)

// ParseBash reads a call's arguments. Its error is for the model.
func ParseBash(arguments string) (call BashCall, err error) {
	if err := strictjson.Decode([]byte(arguments), &call); err != nil {
		return call, badArguments(err)
	}
	switch {
	case strings.TrimSpace(call.Command) == "":
		return call, api.Errorf(api.Invalid, "the command is empty")
	case strings.ContainsRune(call.Command, 0):
		return call, api.Errorf(api.Invalid, `the command holds a NUL character, which bash cannot take; use printf '\0'`)
	case len(call.Command) > api.MaxCommandBytes:
		return call, api.Errorf(api.Limit, "the command is longer than %d KiB; write it to a file, and run that", api.MaxCommandBytes>>10)
	}
	return call, checkSeconds(call.Timeout)
}

func badArguments(cause error) error {
	return api.Errorf(api.Invalid, "bad arguments: %w. Correct them and call the tool again.", cause)
}

func checkSeconds(timeout int) error {
	if timeout < 0 || timeout > api.MaxCommandSeconds {
		return api.Errorf(api.Invalid, "the timeout is in seconds, from 1 to %d", api.MaxCommandSeconds)
	}
	return nil
}

// Limit is how long the command may run.
func (c BashCall) Limit() time.Duration {
	if c.Background {
		return time.Duration(cmp.Or(c.Timeout, api.MaxCommandSeconds)) * time.Second
	}
	return time.Duration(cmp.Or(c.Timeout, usualSeconds)) * time.Second
}

// OutputText is a command's output as text.
func OutputText(output []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(output), "\uFFFD"), "\x00", "\uFFFD")
}

// FitOutput cuts output to its head and tail, with room for an account, and saves the whole.
func FitOutput(files *Files, account string, output []byte) (string, error) {
	budget := files.Budget
	defer func() { files.Budget = budget }()
	files.Budget = max(shownOf(budget)-len(account)-len("error: \n"), 2*noteBytes)
	report, err := Fit(files, Bash.Spec.Name, transcript.Report{Text: OutputText(output)})
	return report.Text, err
}

// shownOf is how much of a budget a command's output may take.
func shownOf(budget int) int {
	if budget == WholeBudget {
		return budget
	}
	return min(budget, ShownOutputBytes)
}

// CommandReport puts an account before a command's output.
func CommandReport(outcome transcript.Outcome, account, output string) transcript.Report {
	if account == "" {
		return transcript.Report{Outcome: outcome, Text: cmp.Or(output, "It exited with code 0, and no output.")}
	}
	return transcript.Report{Outcome: outcome, Text: strings.TrimSuffix(fmt.Sprintf("[%s]\n%s", account, output), "\n")}
}
