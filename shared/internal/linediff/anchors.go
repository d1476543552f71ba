package linediff

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"bobbin/shared/internal/pace"
)

// exactEdits is how far the library searches. Past it, it calls all that lies between replaced.
const exactEdits = 100

// anchor is a line that each text has exactly once, by its index in each.
type anchor struct{ before, after int }

// aroundAnchors compares only the stretches between anchors, as a patience diff does.
func aroundAnchors(before, after []string) (edits []lcs.Diff) {
	var from anchor
	var pacer pace.Pacer
	for _, to := range append(inOrder(anchors(before, after)), anchor{len(before), len(after)}) {
		pacer.Step()
		for _, edit := range between(before[from.before:to.before], after[from.after:to.after]) {
			edits = append(edits, lcs.Diff{
				Start: from.before + edit.Start, End: from.before + edit.End,
				ReplStart: from.after + edit.ReplStart, ReplEnd: from.after + edit.ReplEnd,
			})
		}
		from = anchor{to.before + 1, to.after + 1}
	}
	return edits
}

func anchors(before, after []string) (found []anchor) {
	const repeated = -1
	index := func(lines []string) map[string]int {
		places := map[string]int{}
		for at, line := range lines {
			if _, seen := places[line]; seen {
				at = repeated
			}
			places[line] = at
		}
		return places
	}
	inBefore, inAfter := index(before), index(after)
	for at, line := range before {
		if other, shared := inAfter[line]; shared && other != repeated && inBefore[line] != repeated {
			found = append(found, anchor{at, other})
		}
	}
	return found
}

// inOrder keeps the most anchors that rise in both texts.
func inOrder(all []anchor) []anchor {
	// ends holds, for each length, the anchor that ends the best run so long.
	var ends []int
	previous := make([]int, len(all))
	for at, a := range all {
		length, _ := slices.BinarySearchFunc(ends, a.after, func(end, after int) int { return all[end].after - after })
		if length > 0 {
			previous[at] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, 0)
		}
		ends[length] = at
	}
	run := make([]anchor, len(ends))
	for place, end := range slices.Backward(ends) {
		if run[place] = all[end]; place > 0 {
			ends[place-1] = previous[end]
		}
	}
	return run
}
