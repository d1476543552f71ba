package turn

import (
	"slices"
	"strings"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/transcript"
)

// callForms are the ways in which small models write a call into their text. Each catches the tool's name.
var callForms = []lazy.Pattern{
	// JSON, at the start of a line or after a chat template's marker.
	lazy.Regexp(`(?m)(?:^|[>\]])[\s\[]*\{(?:\s*"type":\s*"function",(?:\s*"function":\s*\{)?)?\s*"(?:name|tool|function)":\s*"(\w+)"\s*,\s*"(?:arguments|parameters|args|input)"\s*:`),
	lazy.Regexp(`(?:<function=|<invoke name="|\[TOOL_CALLS\]\s*|to=functions\.)(\w+)`),
	// Code that is the whole reply.
	lazy.Regexp("^(?:```\\w*\\s*)?\\[?(\\w+)\\((?:\\{|\\w+=)(?s:.*)\\)\\]?\\s*(?:```)?$"),
}

// isCallAsText reports whether a reply with no calls was meant as a call of one of the tools.
func isCallAsText(text string, tools []transcript.ToolSpec) bool {
	// A call starts near the top, and a long answer should not cost a scan for each form.
	text = strings.TrimSpace(text)
	const head, tail = 4000, 100
	if len(text) > head+tail {
		text = text[:head] + text[len(text)-tail:]
	}
	for _, form := range callForms {
		for _, found := range form().FindAllStringSubmatch(text, -1) {
			if slices.ContainsFunc(tools, func(tool transcript.ToolSpec) bool { return tool.Name == found[1] }) {
				return true
			}
		}
	}
	return false
}

// askForProperCall keeps a turn from ending as if the call had been made.
func (d *decision) askForProperCall() {
	count := d.countRepeat(transcript.Call{Name: "as text"}, transcript.Report{Outcome: transcript.OutcomeError})
	d.add(transcript.Message{Role: transcript.RoleNote, Blocks: transcript.TextBlocks(
		"That tool call was written as text, so nothing was run. Make it as a real tool call. If you only meant to show it, say so in words.")})
	if count >= warnAtRepeats {
		d.halt(Stopped, "Paused: the model keeps writing tool calls as text, so none of them ran. Choose a model that can call tools, or continue.")
	}
}
