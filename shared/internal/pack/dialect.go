package pack

import (
	"strings"

	"bobbin/shared/internal/lazy"
)

// Published skills use fields and placeholders that other agents have added to the format.

var inlineCommand = lazy.Regexp("(?m)(?:^|\\s)!`[^`\\s][^`\\n]*`")

// dialectNotes tells the user what a skill expects, and will not get.
func dialectNotes(fields map[string]string, instructions string) (notes []string) {
	if _, given := fields["allowed-tools"]; given {
		notes = append(notes, "Its allowed-tools has no effect: a pack is allowed nothing that its thread is not.")
	}
	var ignored []string
	for _, field := range []string{"hooks", "context", "agent", "model", "effort"} {
		if _, given := fields[field]; given {
			ignored = append(ignored, field)
		}
	}
	if len(ignored) > 0 {
		notes = append(notes, "These fields are for another agent, and have no effect: "+strings.Join(ignored, ", ")+".")
	}
	if inlineCommand().MatchString(instructions) {
		notes = append(notes, "Commands in its instructions do not run when it loads. The model may run them, as any other.")
	}
	if strings.Contains(instructions, "${CLAUDE_PLUGIN_ROOT}") {
		notes = append(notes, "It may need files of the plugin that it came with, which are not installed.")
	}
	return notes
}

// adapt fills in the pack's folder, and gives hints for what cannot be filled in.
func adapt(name, instructions string) (adapted, hints string) {
	if strings.Contains(instructions, "$ARGUMENTS") {
		hints += " $ARGUMENTS stands for what the user wrote after /" + name + ", or else asked for."
	}
	if inlineCommand().MatchString(instructions) {
		hints += " A !`command` in it has not been run; run it if you need its output."
	}
	folder := strings.TrimSuffix(Folder(name), "/")
	return strings.NewReplacer("{baseDir}", folder, "${CLAUDE_SKILL_DIR}", folder).Replace(instructions), hints
}
