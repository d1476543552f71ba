package tools

import (
	"cmp"
	"fmt"
	"strings"

	"bobbin/shared/transcript"
)

// Fit shortens a report whose text is over the budget to its head and tail. It saves the
// whole in a new file of the workspace, named after label. Its error is a failure of the store.
func Fit(files *Files, label string, report transcript.Report) (transcript.Report, error) {
	whole := report.Text
	if len(whole) <= files.Budget {
		return report, nil
	}
	room := max(files.Budget-noteBytes, 0)
	head := whole[:runeStart(whole, room-room/3)]
	tail := whole[runeStart(whole, len(whole)-room/3):]
	path, err := saveNew(files, "outputs/"+cmp.Or(slug(label), "output")+".txt", []byte(whole), false)
	var fate string
	switch {
	case err == nil:
		fate = fmt.Sprintf("The whole is in %s; read it with from: %d, or search it.", path, strings.Count(toLF.Replace(head), "\n")+1)
	case isRefusal(err):
		fate = fmt.Sprintf("They were dropped, as they could not be saved: %s.", excerpt([]byte(err.Error()), 0, noteBytes/2))
	default:
		return report, err
	}
	cut := len(whole) - len(head) - len(tail)
	report.Text = strings.ToValidUTF8(fmt.Sprintf("%s\n\n[%d bytes are left out here. %s]\n\n%s", head, cut, fate, tail), "?")
	return report, nil
}
