package tools

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/transcript"
)

// ScriptAccount tells a model which calls a script has made. Where they do not all fit in so many bytes,
// it keeps the latest, and of the others those that did not succeed.
func ScriptAccount(calls []api.ScriptCall, most int) string {
	if len(calls) == 0 {
		return "The script had made no call."
	}
	const framing = 200
	lines, room, left := make([]string, len(calls)), most-framing, len(calls)
	for _, urgent := range []bool{true, false} {
		for i, call := range slices.Backward(calls) {
			if urgent != (call.Outcome != transcript.OutcomeOK || i == len(calls)-1) {
				continue
			}
			line := describeInner(call)
			if room -= len(line) + 1; room < 0 && left < len(calls) {
				break
			}
			lines[i], left = line, left-1
		}
	}
	done := 0
	for _, call := range calls {
		if call.Outcome == transcript.OutcomeOK {
			done++
		}
	}
	heading := fmt.Sprintf("The script had made %s, in order, of which %d succeeded. What they did stands.", counted(len(calls), "call"), done)
	if left > 0 {
		heading += fmt.Sprintf(" %d are left out here.", left)
	}
	return heading + "\n" + strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func describeInner(call api.ScriptCall) string {
	const argumentBytes = 120
	fate := map[transcript.Outcome]string{
		transcript.OutcomeOK:       "done",
		transcript.OutcomeError:    "failed",
		transcript.OutcomeDenied:   "denied",
		transcript.OutcomeQuestion: "not done, as it needed the user's answer",
		transcript.OutcomeUnsent:   "not done",
	}[call.Outcome]
	if fate == "" {
		fate = "cut off, so it may or may not have taken effect"
	}
	if call.StepsDone > 0 {
		fate += fmt.Sprintf(" (%s done)", counted(call.StepsDone, "step"))
	}
	return fmt.Sprintf("%d. %.64s %s: %s", call.Number, call.Name, plaintext.Shorten(call.Arguments, argumentBytes), fate)
}

// CaughtFailures is a note on the calls that failed in a script that did not.
func CaughtFailures(calls []api.ScriptCall) string {
	const causeBytes = 200
	failed := slices.DeleteFunc(slices.Clone(calls), func(call api.ScriptCall) bool { return call.Outcome == transcript.OutcomeOK })
	if len(failed) == 0 {
		return ""
	}
	cause, _, _ := strings.Cut(transcript.Clip(failed[0].Text, causeBytes), "\n")
	return fmt.Sprintf("[%d of the script's %s did not succeed. The first was %.64s: %s]", len(failed), counted(len(calls), "call"), failed[0].Name, cause)
}
