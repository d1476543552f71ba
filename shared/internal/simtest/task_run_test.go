package simtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// taskRun is one thread with its tasks, through any number of crashes.
type taskRun struct {
	random *rand.Rand
	disk   *crashdisk.Disk
	world  *taskWorld
	engine *engine.Engine
	// loss chooses what a crash keeps, and crashed runs after it.
	loss    func() crashdisk.Loss
	crashed func()

	thread   string
	messages int
	// doubted means that the thread may have been deleted.
	doubted bool
	counts  map[string]int
	trace   []string
}

func simulateTasks(t *testing.T, seed uint64, scenario func(*taskRun)) (r *taskRun, err error) {
	synctest.Test(t, func(*testing.T) {
		r = &taskRun{random: rand.New(rand.NewPCG(seed, 2)), disk: crashdisk.New(seed), counts: map[string]int{}, crashed: func() {}}
		r.world = &taskWorld{disk: r.disk, opened: map[string]bool{}, barred: map[string]bool{}}
		defer r.kill()
		defer explain(&err, &r.trace)
		r.start()
		mustCall(r, api.ConnectionsPut, api.Connection{ID: "c", Kind: api.KindChat, BaseURL: "http://127.0.0.1:1/v1"})
		r.thread = mustCall(r, api.ThreadsCreate, api.CreateParams{Connection: "c", Model: enginetest.ModelName, Title: "Root", ContextTokens: 200_000}).ID
		scenario(r)
	})
	return r, err
}

func (r *taskRun) log(format string, args ...any) {
	r.trace = append(r.trace, fmt.Sprintf(format, args...))
}

func (*taskRun) failf(format string, args ...any) { panic(violation{fmt.Errorf(format, args...)}) }

func (r *taskRun) kill() {
	r.disk.Crash()
	if synctest.Wait(); r.engine != nil {
		_ = r.engine.Close() // It can only report the crash.
	}
	r.engine = nil
}

func (r *taskRun) start() {
	for r.engine == nil {
		var err error
		if r.engine, err = engine.Open(engine.Ports{Disk: r.disk, HTTP: r.world, App: r.world}, nil); err != nil {
			if r.disk.Active() != crashdisk.Crash && api.KindOf(err) != api.Unavailable {
				r.failf("the engine does not open: %w", err)
			}
			r.restart()
		}
	}
	r.settle()
}

func (r *taskRun) restart() {
	r.kill()
	loss := r.loss()
	r.log("CRASH at operation %d: %s", r.disk.Operations(), loss)
	r.counts["crashes"]++
	r.disk.Restart(loss)
	r.crashed()
}

// settle waits for the engine, and starts another if it has crashed.
func (r *taskRun) settle() {
	if synctest.Wait(); r.world.broken != nil {
		r.failf("%w", r.world.broken)
	}
	if r.disk.Active() == crashdisk.Crash {
		r.restart()
		r.start()
	}
}

// tryCall reports whether the call was acknowledged.
func tryCall[P, R any](r *taskRun, method api.Method[P, R], params P) (R, bool) {
	result, err := method.Call(context.Background(), r.engine, params)
	r.log("%s %v: %v", method.Name, params, err)
	if kind := api.KindOf(err); (kind == api.Internal || kind == api.Corrupt) && r.disk.Active() != crashdisk.Crash {
		r.failf("%s failed (%s): %w", method.Name, kind, err)
	}
	r.settle()
	return result, err == nil
}

func mustCall[P, R any](r *taskRun, method api.Method[P, R], params P) R {
	result, acknowledged := tryCall(r, method, params)
	if !acknowledged {
		r.failf("%s failed on a sound disk", method.Name)
	}
	return result
}

func (r *taskRun) send(orders string) bool {
	r.messages++
	_, sent := tryCall(r, api.TurnSend, api.SendParams{Thread: r.thread, Text: fmt.Sprint("u", r.messages, " ", orders)})
	return sent
}

func (r *taskRun) pass(duration time.Duration) {
	time.Sleep(duration)
	r.settle()
}

func (r *taskRun) release() bool {
	defer r.settle()
	return r.world.release(r.random.IntN)
}

func (r *taskRun) list() []api.ThreadSummary {
	list, _ := tryCall(r, api.ThreadsList, api.Empty{})
	return list.Threads
}

// resumeAll continues what is interrupted, and reports whether anything was.
func (r *taskRun) resumeAll() (resumed bool) {
	for _, thread := range r.list() {
		if thread.Status == api.StatusInterrupted {
			tryCall(r, api.TurnContinue, api.ResumeParams{Thread: thread.ID})
			resumed = true
		}
	}
	return resumed
}

// drain lets all that can end do so.
func (r *taskRun) drain() {
	for busy := true; busy; busy = r.resumeAll() {
		for r.release() {
		}
		r.pass(5 * time.Second) // For what is tried again after a failure.
		for r.release() {
		}
	}
}

// audit ends the faults, cuts the power once more, and holds what is left to the promises.
func (r *taskRun) audit() {
	r.crashed, r.loss = func() {}, func() crashdisk.Loss { return crashdisk.Drop }
	r.disk.Plan("", 0)
	r.restart()
	r.start()
	r.auditUnasked()
	if !slices.ContainsFunc(r.list(), func(thread api.ThreadSummary) bool { return thread.ID == r.thread }) {
		if files, _ := r.disk.List(); !r.doubted || slices.ContainsFunc(files, func(name string) bool { return strings.Contains(name, r.thread) }) {
			r.failf("the thread is gone, unasked or in part: %q", files)
		}
		return
	}
	r.drain()
	r.send("none")
	r.drain()
	threads := r.list()
	for _, thread := range threads {
		if thread.Status == api.StatusRunning || (thread.Parent != "" && thread.Ended == "") {
			r.failf("%s: %s is left %s", lostReport, thread.Title, thread.Status)
		} else if thread.Ended != api.TaskStopped {
			r.auditLine(thread.ID, threads)
		}
	}
	if spent := mustCall(r, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: r.thread}}).Total; spent.Requests < int64(r.world.requests) {
		r.failf("the thread's total has %d of %d requests", spent.Requests, r.world.requests)
	}
	if findings := mustCall(r, api.StorageCheck, api.CheckParams{}).Findings; len(findings) > 0 {
		r.failf("the store is not sound: %+v", findings)
	}
}

// auditUnasked checks that a report that was final before the crash has arrived, although no call has named a thread.
func (r *taskRun) auditUnasked() {
	read := func(id string, work func(*store.Thread)) {
		if flushed, err := store.Open(r.disk.Flushed(store.FileName(id)), id); err == nil {
			work(flushed)
			_ = flushed.Close()
		}
	}
	read(r.thread, func(parent *store.Thread) {
		running, _ := parent.RunningTasks()
		for _, number := range running {
			read(api.TaskThread(r.thread, number), func(task *store.Thread) {
				if at, _ := task.Position(); at.Info.Errand.End == api.TaskDone {
					r.failf("%s: %s has ended, and its parent does not know", lostReport, at.Info.Title)
				}
			})
		}
	})
}

// auditLine holds a thread's transcript and files to its tasks' own stores.
func (r *taskRun) auditLine(id string, threads []api.ThreadSummary) {
	var text strings.Builder
	var named []int64
	for _, message := range mustCall(r, api.MessagesList, api.MessagesParams{Thread: id, Limit: 1000}).Messages {
		if named = append(named, message.Tasks...); message.Role != transcript.RoleAssistant {
			text.WriteString(message.Blocks[0].Text + "\n")
		}
	}
	files := mustCall(r, api.FilesList, api.FilesParams{Thread: id}).Files
	for _, number := range slices.Compact(slices.Sorted(slices.Values(named))) {
		found := slices.DeleteFunc(ending.FindAllStringSubmatch(text.String(), -1), func(found []string) bool {
			return !strings.HasPrefix(found[0], fmt.Sprintf("Task %d ", number))
		})
		if len(found) == 0 {
			r.failf("%s: nothing is said of the end of task %d of %s", lostReport, number, id)
		} else if len(found) > 1 {
			r.failf("%s: %q", doubledReport, found)
		}
		name, how := found[0][1], found[0][2]
		r.counts["reports: "+how]++
		finished := how == "has finished"
		at := slices.IndexFunc(threads, func(thread api.ThreadSummary) bool { return thread.ID == api.TaskThread(id, number) })
		if words := strings.Count(text.String(), "Report of "+name+"."); finished && words != 1 {
			r.failf("%s: the words of %s are there %d times", lostReport, name, words)
		} else if at >= 0 && finished != (threads[at].Ended == api.TaskDone) {
			r.failf("%s: %s is %s, but its parent heard that it %s", lostReport, name, threads[at].Ended, how)
		}
		_, account, _ := strings.Cut(text.String(), found[0][0])
		account, _, _ = strings.Cut(account, "\n")
		if there := slices.ContainsFunc(files, func(file api.FileInfo) bool { return file.Path == name }); there != slices.Contains(strings.FieldsFunc(changed(account), isPunctuation), name) {
			r.failf("%s: the file of %s is there: %t, but its parent heard %q", lostReport, name, there, account)
		}
	}
}

func changed(account string) string {
	_, paths, _ := strings.Cut(account, "Changed ")
	return paths
}

func isPunctuation(char rune) bool { return strings.ContainsRune(" ,.", char) }
