package folder

import "bobbin/shared/api"

// A move is a deletion and a write of the same content. The deletion alone would take the file off the disk.

const notArrived = "It was moved to a path that is not written, so the disk would have no copy."

// contentsOf holds the digests that the chosen items write. All empty files are alike, and so are left out.
func contentsOf(items []*Item, chosen func(*Item) bool) map[string]bool {
	contents := map[string]bool{}
	for _, it := range items {
		if it.After != nil && it.After.Size > 0 && chosen(it) {
			contents[sum(it.After)] = true
		}
	}
	return contents
}

// holdMovedFiles leaves to the user the deletion of a file whose new path will not be written.
func holdMovedFiles(items []*Item) {
	all := contentsOf(items, func(*Item) bool { return true })
	arriving := contentsOf(items, func(it *Item) bool { return it.Written || it.State == api.WriteReady })
	for _, it := range items {
		if old := sum(it.Before); it.After == nil && it.State == api.WriteReady && !it.Written && all[old] && !arriving[old] {
			it.State, it.Reason = api.WriteOptional, notArrived
		}
	}
}

// splitMoved finds the deletions that can wait until their content is at its new path: those that are in no write's way.
func splitMoved(deleted, written []*Item) (first, moved []*Item) {
	files, needed, exact := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, it := range written {
		files[folded(it.Path)] = true
		for step := range steps(it.Path) {
			needed[folded(step)], exact[step] = true, true
		}
	}
	contents := contentsOf(written, func(*Item) bool { return true })
	for _, it := range deleted {
		inTheWay := needed[folded(it.Path)]
		for step := range steps(it.Path) {
			inTheWay = inTheWay || files[folded(step)] || (needed[folded(step)] && !exact[step])
		}
		if contents[sum(it.Before)] && !inTheWay {
			moved = append(moved, it)
		} else {
			first = append(first, it)
		}
	}
	return first, moved
}
