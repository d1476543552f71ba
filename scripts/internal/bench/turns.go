package bench

import (
	"fmt"

	"bobbin/shared/enginetest"
)

func pageReads(count int) enginetest.Reply {
	return calls(count, "page_read", func(at int) any { return map[string]any{"find": fmt.Sprint("item ", at)} })
}

// tally counts the effects in a trace, and the flushes of a thread's store.
func tally(seen trace, thread string) (effects, flushed int) {
	for _, s := range seen.Spans {
		if s.Kind == modelRequest || s.Kind == toolCall {
			effects++
		} else if s.flushes(thread) {
			flushed++
		}
	}
	return effects, flushed
}

// flushes takes the worst of a thread's first turn, its second, and one after a restart.
func flushes(d *driver) []figure {
	const rounds, readsEach = 10, 3
	thread, most, counts := d.newThread(), 0, []int{}
	const wanted = rounds*(readsEach+1) + 1
	for turn := range 3 {
		var replies []enginetest.Reply
		for round := range rounds {
			replies = append(replies, pageReads(readsEach).And("write", map[string]string{"path": "log.txt", "content": fmt.Sprint(turn, round)}))
		}
		if turn == 2 {
			d.restart()
		}
		effects, flushed := tally(d.traced(func() { d.turn(thread, replies...) }), thread)
		require(effects == wanted && flushed >= effects, "a turn of %d effects showed %d, with %d flushes", wanted, effects, flushed)
		most, counts = max(most, flushed-effects), append(counts, flushed)
	}
	return []figure{{"Flushes in a turn, beyond one for each effect", float64(most), 2, fmt.Sprintf("%v flushes for %d effects", counts, wanted)}}
}

const stepsInTurn = 100

func steps(d *driver) []figure {
	const half, pairs = 2500, 15
	old := d.newThread()
	sizes, effects, flushed := []int64{d.storedBytes(old)}, 0, 0
	for range 2 {
		moreEffects, moreFlushed := tally(d.traced(func() {
			for range half / (5 * stepsInTurn) {
				reads := pageReads(stepsInTurn)
				d.turn(old, reads, reads, reads, reads, reads)
			}
		}), old)
		sizes, effects, flushed = append(sizes, d.storedBytes(old)), effects+moreEffects, flushed+moreFlushed
	}
	var whole, computed comparison
	interleave(pairs, func(_ int, large bool) {
		thread := old
		if !large {
			thread = d.newThread()
		}
		withFlush, withoutFlush := d.commitTime(thread)
		whole.add(large, withFlush)
		computed.add(large, withoutFlush)
	})
	first, second := float64(sizes[1]-sizes[0])/half, float64(sizes[2]-sizes[1])/half
	return []figure{
		{"Flushes for each effect over 5,000 steps, with checkpoints", float64(flushed) / float64(effects), noTarget, fmt.Sprintf("%d for %d effects", flushed, effects)},
		whole.ratio("Commit after step 5,000, against step 50", 1.3),
		computed.ratio("The same, less the time of the flush", 1.3),
		{"File growth in steps 2,501-5,000, against 1-2,500", second / first, 1.1, fmt.Sprintf("%.0f against %.0f bytes a step", second, first)},
	}
}

// commitTime plays a turn, and returns the median time from one tool's answer to the next tool's
// call, around the turn's 50th step. In that time the engine stores a receipt and reserves an attempt.
func (d *driver) commitTime(thread string) (withFlush, withoutFlush float64) {
	var gaps, computing []float64
	var answered, flushing float64
	for _, s := range d.traced(func() { d.turn(thread, pageReads(stepsInTurn)) }).Spans {
		if s.flushes(thread) {
			flushing += s.End - s.Start
		} else if s.Kind == toolCall {
			gaps, computing = append(gaps, s.Start-answered), append(computing, s.Start-answered-flushing)
			answered, flushing = s.End, 0
		}
	}
	require(len(gaps) == stepsInTurn, "a turn of %d steps showed %d", stepsInTurn, len(gaps))
	return median(gaps[25:75]), median(computing[25:75])
}
