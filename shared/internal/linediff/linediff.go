// Package linediff compares two texts line by line.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"bobbin/shared/api"
)

// Diff is two texts, and the edits that turn one into the other.
type Diff struct {
	before, after []string
	edits         []lcs.Diff
}

// Compare counts a line's end as a part of it.
func Compare(before, after string) Diff {
	d := Diff{before: slices.Collect(strings.Lines(before)), after: slices.Collect(strings.Lines(after))}
	if d.edits = between(d.before, d.after); d.size() > exactEdits {
		if anchored := (Diff{d.before, d.after, aroundAnchors(d.before, d.after)}); anchored.size() < d.size() {
			return anchored
		}
	}
	return d
}

func between(before, after []string) []lcs.Diff {
	switch {
	case slices.Equal(before, after):
		return nil
	case len(before) == 0 || len(after) == 0:
		return []lcs.Diff{{End: len(before), ReplEnd: len(after)}}
	}
	return lcs.DiffLines(before, after)
}

func (d Diff) size() int {
	count := d.Count()
	return count.Added + count.Removed
}

// Count counts the lines that were added and removed.
func (d Diff) Count() (count api.LineCount) {
	for _, edit := range d.edits {
		count.Added += edit.ReplEnd - edit.ReplStart
		count.Removed += edit.End - edit.Start
	}
	return count
}

// Hunks gives each change with up to context lines around it. It stops after most lines, and says whether it had to.
func (d Diff) Hunks(context, most int) (hunks []api.Hunk, cut bool) {
	hunks = []api.Hunk{}
	add := func(change api.LineChange, lines []string) {
		hunk := &hunks[len(hunks)-1]
		cut = cut || len(lines) > most
		for _, line := range lines[:min(len(lines), most)] {
			hunk.Lines = append(hunk.Lines, api.DiffLine{Change: change, Text: line})
			most--
		}
	}
	shown := 0
	for at, edit := range d.edits {
		if most == 0 {
			return hunks, true
		}
		if start := max(edit.Start-context, shown); start > shown || at == 0 {
			hunks, shown = append(hunks, api.Hunk{From: start + 1, To: edit.ReplStart - (edit.Start - start) + 1}), start
		}
		add("", d.before[shown:edit.Start])
		add(api.LineRemoved, d.before[edit.Start:edit.End])
		add(api.LineAdded, d.after[edit.ReplStart:edit.ReplEnd])
		if shown = min(edit.End+context, len(d.before)); at+1 < len(d.edits) {
			shown = min(shown, d.edits[at+1].Start)
		}
		add("", d.before[edit.End:shown])
	}
	return hunks, cut
}
