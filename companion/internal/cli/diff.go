package cli

import (
	"fmt"
	"strings"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

type shownChange struct {
	api.FolderChange
	Diff *api.Diff `json:"diff,omitempty"`
}

// showChanges prints, as a unified diff, what writing the changes would do to the disk.
func (s *session) showChanges(thread string, changes []api.FolderChange) ([]shownChange, error) {
	shown := []shownChange{}
	for _, change := range changes {
		one := shownChange{FolderChange: change}
		if change.State == api.WriteReady || change.State == api.WriteConflict {
			diff, err := call(s, api.FolderDiff, api.FolderDiffParams{Thread: thread, Path: change.Path})
			if err != nil {
				return nil, err
			}
			if one.Diff = &diff; !s.json {
				s.showDiff(change, diff)
			}
		}
		shown = append(shown, one)
	}
	for _, change := range changes {
		if change.State != api.WriteReady {
			s.showUnwritten(change)
		}
	}
	return shown, nil
}

func (s *session) showUnwritten(change api.FolderChange) {
	style := terminal.Dim
	if !isFine(change) {
		style = terminal.Red
	}
	s.note(style, "Not written: %s. %s", pathText(change.Path), change.Reason)
}

func (s *session) showDiff(change api.FolderChange, diff api.Diff) {
	before, after := pathText("a/"+change.Path), pathText("b/"+change.Path)
	if change.Disk == "" {
		before = "/dev/null"
	}
	if change.Change == api.ChangeDeleted {
		after = "/dev/null"
	}
	s.endLines()
	s.out.Linef(terminal.Bold, "--- %s\n+++ %s", before, after)
	for _, hunk := range diff.Hunks {
		s.out.Linef(terminal.Dim, "@@ -%s +%s @@", span(hunk, hunk.From, api.LineAdded), span(hunk, hunk.To, api.LineRemoved))
		for _, line := range hunk.Lines {
			switch line.Change {
			case api.LineAdded:
				s.out.Print(terminal.Green, "+"+line.Text)
			case api.LineRemoved:
				s.out.Print(terminal.Red, "-"+line.Text)
			default:
				s.out.Print(terminal.Plain, " "+line.Text)
			}
			if !strings.HasSuffix(line.Text, "\n") {
				s.out.Linef(terminal.Dim, `\ No newline at end of file`)
			}
		}
	}
	for _, note := range diff.Notes {
		s.out.Linef(terminal.Dim, "# %s", note)
	}
}

// span is one side's lines in a hunk: all but those of the other.
func span(hunk api.Hunk, first int, other api.LineChange) string {
	lines := 0
	for _, line := range hunk.Lines {
		if line.Change != other {
			lines++
		}
	}
	if lines == 0 {
		first = max(first-1, 0)
	}
	return fmt.Sprintf("%d,%d", first, lines)
}
