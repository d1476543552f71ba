package bench

import (
	"fmt"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// measurePanel times the built panel, as far as the frames that it draws.
func measurePanel(s *stage) (figures []figure) {
	r := s.panelRig()
	figures = append(figures, r.opening())
	figures = append(figures, r.streaming("Markdown", "", proseUnit), r.streaming("one code block", "```js\n", codeUnit))
	return append(figures, r.tree()...)
}

func (r *panelRig) leave() {
	r.visit("#/new", `document.querySelector(".greeting")`)
	time.Sleep(betweenCalls)
}

func (r *panelRig) opening() figure {
	const pairs = 21
	threads := map[bool]string{false: r.threadOf(50), true: r.threadOf(5000)}
	open := func(large bool) float64 {
		r.leave()
		return r.visit("#/thread/"+threads[large], `document.querySelector(".final:last-of-type .turn-changes") && document.querySelector(".code-keyword")`)
	}
	open(false)
	var opening comparison
	interleave(pairs, func(_ int, large bool) { opening.add(large, open(large)) })
	return opening.ratio("The panel opening 5,000 messages, against 50", 2)
}

// threadOf ends every thread with the same 50 messages: ten turns that each write two files.
func (r *panelRig) threadOf(count int) string {
	const besideResults, bulk, ordinary = 3, 990, 5
	thread := r.newThread(fmt.Sprint(count, " messages"))
	for left := count; left > 0; {
		size := bulk
		if left <= 50 {
			size = ordinary
		}
		r.turn(api.SendParams{Thread: thread, Text: "Go on."}, calls(size-besideResults, "write", func(at int) any {
			return map[string]string{"path": fmt.Sprintf("notes/%d.txt", at%20), "content": fmt.Sprint("Note ", left, at)}
		}), enginetest.Say(proseUnit))
		left -= size
	}
	listed := 0
	for page, before := (api.MessagePage{More: true}), int64(0); page.More; before = page.Messages[0].ID {
		page = ask(r.extension, api.MessagesList, api.MessagesParams{Thread: thread, Before: before, Limit: 1000})
		listed += len(page.Messages)
	}
	require(listed == count, "a thread of %d messages has %d", count, listed)
	return thread
}

// tree has the files in one folder, which is the most that the tree can be asked to show.
func (r *panelRig) tree() []figure {
	const pairs = 7
	threads := map[bool]string{false: r.threadOfEmptyFiles(1000), true: r.threadOfEmptyFiles(api.MaxFiles)}
	var unfolding, searching, narrowing comparison
	const rows = `document.querySelectorAll(".tree-row")`
	search := func(digits string) float64 {
		return r.timed(`Object.assign(document.querySelector(".browser input"), { value: "`+digits+`" }).dispatchEvent(new InputEvent("input"))`,
			rows+`.length === 1 && `+rows+`[0].textContent.includes("`+digits+`")`)
	}
	for pair := range pairs {
		// Only the last thread's tree is remembered, so each visit starts folded.
		for _, large := range []bool{false, true} {
			// A change makes the next search a first one.
			ask(r.extension, api.FilesWrite, api.WriteParams{Thread: threads[large], Path: "flat/file-00000.txt", Data: &[]byte{byte(pair)}})
			r.leave()
			r.visit("#/files/"+threads[large], rows+`.length === 1`)
			unfolding.add(large, r.timed(rows+`[0].click()`, rows+`.length > 1`))
			searching.add(large, search("00777"))
			narrowing.add(large, search("00888"))
		}
	}
	return []figure{
		unfolding.ratio("Unfolding a folder of 50,000 files, against 1,000", 2),
		searching.ratio("Finding a name among 50,000 files, against 1,000", noTarget),
		narrowing.ratio("The next search of the same files", noTarget),
	}
}
