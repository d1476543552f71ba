package tools

import (
	"cmp"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// Code runs a script. The engine carries it out, through the Modules port.
var Code = Tool{
	Spec: transcript.ToolSpec{
		Name: "code",
		Description: "Run JavaScript, as the body of an async function; the result is what it logs and returns. " +
			"Use it to loop over many pages or files in one call, and to calculate or crunch data: it is much faster than Python. " +
			"Look at one page or file first, and keep big data in files.\n" +
			"await tools.NAME(args): any other tool's whole text; throws if it fails\n" +
			"await files.read(path), .readBytes(path), .write(path, string|Uint8Array), .list(glob?), .delete(path)\n" +
			"await model.ask(prompt): a model's answer, with no tools or history\n" +
			"It has setTimeout, but no DOM, URL, Intl or imports, and keeps nothing between runs.",
		Schema: `{"type":"object","properties":{"source":{"type":"string"},` +
			`"timeout":{"type":"integer","description":"Seconds of computing; 10 by default"}},"required":["source"]}`,
	},
	NeedsModules: true,
}

// WholeBudget is the budget of a script's calls, whose results no model reads.
const WholeBudget = api.MaxStepBytes

const usualScriptSeconds = 10

// CodeCall is the arguments of code.
type CodeCall struct {
	Source  string `json:"source"`
	Timeout int    `json:"timeout,omitempty"`
}

// ParseCode reads a call's arguments. Its error is for the model.
func ParseCode(arguments string) (call CodeCall, err error) {
	switch err := strictjson.Decode([]byte(arguments), &call); {
	case err != nil:
		return call, badArguments(err)
	case strings.TrimSpace(call.Source) == "":
		return call, api.Errorf(api.Invalid, "the source is empty")
	case len(call.Source) > api.MaxCommandBytes:
		return call, api.Errorf(api.Limit, "the source is longer than %d KiB; keep its data in a file", api.MaxCommandBytes>>10)
	case call.Timeout < 0 || call.Timeout > api.MaxScriptSeconds:
		return call, api.Errorf(api.Invalid, "the timeout is in seconds, from 1 to %d", api.MaxScriptSeconds)
	}
	return call, nil
}

// Limit is how long the script may compute.
func (c CodeCall) Limit() time.Duration {
	return time.Duration(cmp.Or(c.Timeout, usualScriptSeconds)) * time.Second
}

// ModelAsk is the arguments of a script's model.ask.
type ModelAsk struct {
	Prompt string `json:"prompt"`
	System string `json:"system,omitempty"`
}

// ParseModelAsk reads a call's arguments. Its error is for the script.
func ParseModelAsk(arguments string) (call ModelAsk, err error) {
	switch err := strictjson.Decode([]byte(arguments), &call); {
	case err != nil:
		return call, badArguments(err)
	case strings.TrimSpace(call.Prompt) == "":
		return call, api.Errorf(api.Invalid, "the prompt is empty")
	case len(call.Prompt)+len(call.System) > api.MaxPromptBytes:
		return call, api.Errorf(api.Limit, "the prompt is longer than %d MiB; ask about a part at a time", api.MaxPromptBytes>>20)
	}
	return call, nil
}
