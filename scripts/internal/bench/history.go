package bench

import (
	"fmt"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// A longThread has a known number of messages, and two revisions to rewind between.
type longThread struct {
	id           string
	middle, head int64
}

func history(d *driver) []figure {
	const openings, rewinds, page = 11, 40, 50
	threads := map[bool]longThread{false: d.longThread(100), true: d.longThread(10_000)}
	warmUp := d.longThread(100)
	open := func(thread longThread) {
		call(d, api.ThreadsGet, api.ThreadRef{Thread: thread.id})
		listed := call(d, api.MessagesList, api.MessagesParams{Thread: thread.id, Limit: page})
		require(len(listed.Messages) == page, "the newest page has %d messages", len(listed.Messages))
	}
	var opening, rewinding comparison
	interleave(openings, func(_ int, large bool) {
		d.restart()
		// What only an engine's first opening costs would hide the difference.
		open(warmUp)
		opening.add(large, d.timed(func() { open(threads[large]) }))
	})
	interleave(rewinds, func(pair int, large bool) {
		thread := threads[large]
		to := []int64{thread.middle, thread.head}[pair%2]
		rewinding.add(large, d.timed(func() {
			head := call(d, api.ThreadsRewind, api.RewindParams{Thread: thread.id, Revision: to}).Head
			require(head == to, "the rewind to %d led to %d", to, head)
		}))
	})
	return []figure{
		opening.ratio("Opening 10,000 messages, against 100", 2),
		rewinding.ratio("Rewinding 10,000 messages, against 100", 2),
	}
}

// longThread ends every thread with the same turn of 100 messages, so that their newest pages are alike.
func (d *driver) longThread(count int) longThread {
	// The user's message, the reply that makes the calls, and the last word.
	const besideResults = 3
	id := d.newThread()
	for _, size := range append(slices.Repeat([]int{990}, (count-100)/990), 100) {
		d.turn(id, calls(size-besideResults, "write", func(at int) any {
			return map[string]string{"path": fmt.Sprintf("notes/%d.txt", at%20), "content": fmt.Sprint("Note ", at)}
		}))
	}
	var messages []transcript.Message
	for page := (api.MessagePage{More: true}); page.More; messages = append(page.Messages, messages...) {
		params := api.MessagesParams{Thread: id, Limit: 1000}
		if len(messages) > 0 {
			params.Before = messages[0].ID
		}
		page = call(d, api.MessagesList, params)
	}
	require(len(messages) == count, "a thread of %d messages has %d", count, len(messages))
	return longThread{id: id, middle: messages[count/2].Revision, head: messages[count-1].Revision}
}
