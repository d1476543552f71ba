package cli

import (
	"fmt"

	"bobbin/shared/transcript"
)

func (w *watcher) count(usage *transcript.Usage) {
	if usage == nil {
		return
	}
	// One unknown cost makes the sum unknown.
	switch {
	case w.usage.Input == 0 || usage.Cost == nil:
		w.usage.Cost = usage.Cost
	case w.usage.Cost != nil:
		w.usage.Cost = new(*w.usage.Cost + *usage.Cost)
	}
	w.usage.Input, w.usage.Output = w.usage.Input+usage.Input, w.usage.Output+usage.Output
}

func (w *watcher) spent() string {
	text := fmt.Sprintf("%d tokens in, %d out", w.usage.Input, w.usage.Output)
	if cost := w.usage.Cost; cost != nil && *cost > 0 {
		text += fmt.Sprintf(", $%.4f", *cost)
	}
	return text
}
