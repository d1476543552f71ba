package office

import "iter"

const (
	// maxUnpackedBytes counts a part each time that it is read, since many sheets can name one part.
	maxUnpackedBytes = 256 << 20
	// maxKept is for the elements, attributes and shared texts that stay in memory.
	maxKept   = 1 << 21
	maxSheets = 1000
)

// budget is what reading one archive has cost so far.
type budget struct {
	unpacked uint64
	kept     int
}

func (a archive) unpack(bytes uint64) error {
	if a.spent.unpacked += bytes; a.spent.unpacked > maxUnpackedBytes {
		return a.tooLarge("it unpacks to more than 256 MiB")
	}
	return nil
}

func (a archive) keep(count int) error {
	if a.spent.kept += count; a.spent.kept > maxKept {
		return a.tooLarge("it has too many styles, links or different texts")
	}
	return nil
}

// keptElements is elements for a caller that holds on to them.
func (a archive) keptElements(part string, names ...string) iter.Seq2[*element, error] {
	return func(yield func(*element, error) bool) {
		for found, err := range a.elements(part, names...) {
			if err == nil {
				err = a.keep(found.size())
			}
			if !yield(found, err) || err != nil {
				return
			}
		}
	}
}

func (e *element) size() int {
	size := 1 + len(e.attributes)
	for _, child := range e.children {
		size += child.size()
	}
	return size
}
