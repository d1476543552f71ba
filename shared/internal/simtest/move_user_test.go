package simtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// sent is a message, with the least and the most times that the thread may hold it.
type sent struct {
	params      api.SendParams
	least, most int
}

// savedFile holds what a path may read as. The empty text stands for no file.
type savedFile struct {
	possible []string
	busy     bool
}

const lostWrite = "a write was lost, or made twice"

// isRefused means that a call has had no effect.
func isRefused(err error) bool { return err != nil && api.KindOf(err) != api.Unavailable }

func (r *moveRun) send(from *side, kind string) {
	if from.engine == nil {
		return
	}
	message := &sent{params: api.SendParams{Thread: r.thread, Text: fmt.Sprint(kind, " ", len(r.sends))}}
	if len(r.sends)%2 == 0 {
		message.params.RequestID = message.params.Text
	}
	r.sends = append(r.sends, message)
	r.post(from, message)
}

func (r *moveRun) post(from *side, message *sent) {
	launch(r, from, api.TurnSend, message.params, func(_ api.Thread, err error) {
		if r.counts["sends "+fate(err)]++; err == nil {
			message.least = 1
		}
		if !isRefused(err) {
			message.most = 1
		}
	})
}

func fate(err error) string {
	switch {
	case err == nil:
		return "acknowledged"
	case isRefused(err):
		return "refused"
	}
	return "cut off"
}

// save writes a new text, unless an earlier save of that path has not returned.
func (r *moveRun) save(from *side, name string) {
	path := string(from.name) + "/" + name
	r.mu.Lock()
	if r.files[path] == nil {
		r.files[path] = &savedFile{possible: []string{""}}
	}
	file, text := r.files[path], fmt.Sprint("saved at ", len(r.trace))
	skipped := file.busy || from.engine == nil
	file.busy = file.busy || !skipped
	if r.mu.Unlock(); skipped {
		return
	}
	launch(r, from, api.FilesWrite, api.WriteParams{Thread: r.thread, Path: path, Data: new([]byte(text))}, func(_ api.FileInfo, err error) {
		if r.counts["saves "+fate(err)]++; err == nil {
			file.possible = nil
		}
		if file.busy = false; !isRefused(err) {
			file.possible = append(file.possible, text)
		}
	})
}

func (r *moveRun) move(to api.Place, waitForJobs bool) {
	launch(r, r.browser, api.ThreadsMove, api.MoveParams{Thread: r.thread, To: to, WaitForJobs: waitForJobs}, func(moved api.Thread, err error) {
		if r.counts["moves "+fate(err)]++; err == nil && (moved.Place == api.PlaceHost) != (to == api.PlaceHost) {
			r.broken = fmt.Errorf("a move to the %s returned %+v", to, moved)
		}
	})
}

// meet ends every fault, and lets the two sides settle with no call from the user.
func (r *moveRun) meet() {
	r.log("THEY MEET")
	r.net.refuse(false)
	for _, s := range []*side{r.host, r.browser} {
		s.disk.Plan("", 0)
		s.disk.Heal()
		r.start(s)
	}
	r.until("every call returns", func() bool { return r.calls == 0 })
	for p := r.net.take(&r.net.late, 0); p != nil; p = r.net.take(&r.net.late, 0) {
		r.deliver(p)
	}
	for quiet := 0; quiet < 2; quiet++ {
		for r.pass(40 * time.Second); r.release(0); quiet = 0 {
			r.flow()
		}
	}
}

func (r *moveRun) audit() {
	r.meet()
	r.auditPlace()
	wasFaulted := r.faulted
	if status := need(r, r.browser, api.ThreadsGet, api.ThreadRef{Thread: r.thread}).Status; status != api.StatusIdle && (!wasFaulted || status != api.StatusInterrupted) {
		r.failf("the turn did not go on: the thread is %s", status)
	}
	r.kill(r.browser, crashdisk.Drop)
	r.kill(r.host, crashdisk.Drop)
	r.start(r.host)
	r.start(r.browser)
	r.auditPlace()
	r.auditMessages()
	r.auditFiles()
	r.auditJobs(wasFaulted)
	r.auditLedger()
	for _, s := range []*side{r.browser, r.host} {
		if findings := need(r, s, api.StorageCheck, api.CheckParams{}).Findings; len(findings) > 0 {
			r.failf("the %s finds %+v", s.name, findings)
		}
		for name := range s.disk.Files() {
			if _, own := store.ThreadOf(name); !own && !strings.HasPrefix(name, "host.db") && !strings.HasPrefix(name, "index.db") {
				r.failf("the %s is left with %s", s.name, name)
			}
		}
	}
}

const notOneLiveCopy = "there is not exactly one live copy"

func (r *moveRun) auditPlace() {
	r.flow()
	onHost := r.host.holdsUnsealed(r.thread)
	if r.browser.holdsUnsealed(r.thread) == onHost {
		r.failf("%s", notOneLiveCopy)
	}
	need(r, r.host, api.ThreadsList, api.Empty{})
	listed := need(r, r.browser, api.ThreadsList, api.Empty{}).Threads
	if len(listed) != 1 || (listed[0].Place == api.PlaceHost) != onHost || listed[0].Moving != "" || listed[0].Problem != nil || listed[0].Status == api.StatusMoved {
		r.failf("the browser lists %+v, and the thread is on the host: %t", listed, onHost)
	}
	if host := need(r, r.browser, api.HostsGet, api.Empty{}); host.State != api.HostReachable || len(host.Moves) > 0 {
		r.failf("the browser says that the host is %s, with the moves %+v", host.State, host.Moves)
	}
}

func (r *moveRun) auditMessages() {
	held := map[string]int{}
	for _, message := range need(r, r.browser, api.MessagesList, api.MessagesParams{Thread: r.thread, Limit: 1000}).Messages {
		if message.Role == transcript.RoleUser {
			held[message.Text()]++
		}
	}
	for _, queued := range need(r, r.browser, api.ThreadsGet, api.ThreadRef{Thread: r.thread}).Queue {
		held[queued.Text]++
	}
	for _, message := range r.sends {
		if times := held[message.params.Text]; times < message.least || times > message.most {
			r.failf("%s: the thread has %q %d times, want %d to %d", lostWrite, message.params.Text, times, message.least, message.most)
		}
	}
}

func (r *moveRun) read(path string) (text string, found bool) {
	read, err := attempt(r, r.browser, api.FilesRead, api.ReadParams{Thread: r.thread, Path: path})
	if err != nil && api.KindOf(err) != api.NotFound {
		r.failf("%s cannot be read: %w", path, err)
	}
	return string(read.Data), err == nil
}

func (r *moveRun) auditFiles() {
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		if text, _ := r.read(path); !slices.Contains(r.files[path].possible, text) {
			r.failf("%s: %s holds %q, want one of %q", lostWrite, path, text, r.files[path].possible)
		}
	}
}

// auditJobs finds each job's file in the workspace, or kept aside. Only a fault can lose a job.
func (r *moveRun) auditJobs(faulted bool) {
	ref, unlisted := api.ThreadRef{Thread: r.thread}, maps.Clone(r.jobs)
	asides := need(r, r.browser, api.AsidesList, ref).Asides
	for _, job := range need(r, r.browser, api.JobsList, ref).Jobs {
		delete(unlisted, job.Command)
		_, saved := r.read(job.Command)
		aside := slices.ContainsFunc(asides, func(aside api.Aside) bool { return slices.Contains(aside.Paths, job.Command) })
		r.counts["jobs "+string(job.Status)]++
		if saved != (job.Status == api.JobExited) || (!saved && !aside && !faulted) || job.Status == api.JobRunning {
			r.failf("%s: %+v has its file saved: %t, or kept aside: %t", lostWrite, job, saved, aside)
		}
	}
	if len(unlisted) > 0 {
		r.failf("%s: the thread does not know of %v", lostWrite, unlisted)
	}
}

const miscounted = "a cost was lost, or counted twice"

func (r *moveRun) auditLedger() {
	entries := need(r, r.browser, api.SpendList, api.LedgerParams{SpendFilter: api.SpendFilter{Thread: r.thread}, Limit: 1000}).Entries
	attempts, unknown := map[string]bool{}, 0
	for _, entry := range entries {
		if attempts[entry.Attempt] = true; entry.Usage == nil {
			unknown++
		}
	}
	if len(attempts) < len(entries) || len(entries) < r.requests || len(entries)-unknown > r.requests {
		r.failf("%s: the model saw %d requests, and the ledger has %d entries of %d attempts, %d of them unknown", miscounted, r.requests, len(entries), len(attempts), unknown)
	}
	r.counts["model requests"] += r.requests
}
