package simtest

import (
	"context"
	"flag"
	"slices"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
)

var taskRuns = flag.Int("tasks", 10, "how many random runs of a thread with tasks to simulate")

// referenceTasks starts a task in the background, and then one in the foreground that has one of its own.
func (r *taskRun) referenceTasks() {
	for !r.send("back front/front") {
		r.disk.Heal()
	}
	r.drain()
}

func TestEveryFlushOfTasks(t *testing.T) {
	var before int
	var flushes []int
	if _, err := simulateTasks(t, 1, func(r *taskRun) {
		before = r.disk.Operations()
		r.referenceTasks()
		flushes = slices.DeleteFunc(r.disk.FlushOperations(), func(at int) bool { return at < before })
		r.audit()
	}); err != nil {
		t.Fatal(err)
	}
	if testing.Short() {
		return
	}
	losses := []crashdisk.Loss{crashdisk.Drop, crashdisk.Kill, ""}
	if *taskRuns < 100 {
		losses = losses[:1]
	}
	inParallel(t, len(flushes)*len(losses), func(t *testing.T, run int) (map[string]int, error) {
		fault, loss := crashdisk.Crash, losses[run%len(losses)]
		if loss == "" {
			fault = crashdisk.FailedFlush
		}
		r, err := simulateTasks(t, 1, func(r *taskRun) {
			r.loss = func() crashdisk.Loss { return loss }
			r.disk.Plan(fault, flushes[run/len(losses)]-before)
			r.referenceTasks()
			r.audit()
		})
		return r.counts, err
	})
}

func TestRandomTasks(t *testing.T) {
	playSeeds(t, *taskRuns, "-tasks 1 -count 20", func(t *testing.T, seed uint64) (map[string]int, error) {
		r, err := simulateTasks(t, seed, (*taskRun).wander)
		return r.counts, err
	})
}

func TestDeletingATaskDoesNotWaitForRoom(t *testing.T) {
	if _, err := simulateTasks(t, 1, func(r *taskRun) {
		r.send("back")
		r.release()
		task := mustCall(r, api.ThreadsGet, api.ThreadRef{Thread: r.thread}).Tasks[0]
		r.disk.Plan(crashdisk.Full, 0)
		deleted := make(chan error, 1)
		go func() {
			_, err := api.ThreadsDelete.Call(context.Background(), r.engine, api.ThreadRef{Thread: task})
			deleted <- err
		}()
		if r.settle(); len(deleted) == 0 {
			r.failf("the deletion waits")
		} else if err := <-deleted; err != nil {
			r.failf("the deletion failed: %w", err)
		}
		r.audit()
	}); err != nil {
		t.Fatal(err)
	}
}

func oneOf[T any](r *taskRun, choices ...T) T { return choices[r.random.IntN(len(choices))] }

func (r *taskRun) wander() {
	r.loss = func() crashdisk.Loss {
		return oneOf(r, crashdisk.Keep, crashdisk.Drop, crashdisk.Tear, crashdisk.Kill, crashdisk.Kill)
	}
	r.crashed = func() {
		fault := oneOf(r, crashdisk.Crash, crashdisk.Crash, crashdisk.Crash, crashdisk.FailedFlush, crashdisk.Full)
		r.disk.Plan(fault, r.random.IntN(oneOf(r, 30, 300, 900)))
		r.counts["faults planned: "+string(fault)]++
	}
	r.crashed()
	for step := 0; step < 120 && r.counts["crashes"] < crashesInRun; step++ {
		if !r.disk.Planned() && r.random.IntN(3) == 0 {
			r.disk.Heal()
			r.crashed()
			r.pass(5 * time.Second)
		}
		r.step()
	}
	if r.random.IntN(5) == 0 {
		r.doubted = true
		r.end(api.ThreadsDelete, r.thread)
	}
	r.audit()
}

func (r *taskRun) step() {
	switch roll := r.random.IntN(40); {
	case roll < 26 && r.release():
	case roll < 14 || roll == 26:
		r.send(oneOf(r, "front", "back", "back/none/none", "front/front/back", "back/back", "back wait", "wait", "none"))
	case roll < 34:
		r.resumeAll()
	case roll == 34:
		r.pass(30 * time.Second) // Threads at rest are closed.
	case roll == 35:
		tryCall(r, api.TurnStop, api.ThreadRef{Thread: r.thread})
	case roll == 36:
		r.rewind()
	case roll == 37:
		r.disk.Crash()
		r.settle()
	default:
		if tasks := slices.DeleteFunc(r.list(), func(thread api.ThreadSummary) bool { return thread.Parent == "" }); len(tasks) > 0 {
			r.end(oneOf(r, api.ThreadsDelete, api.Method[api.ThreadRef, api.Empty]{Name: api.TurnStop.Name}), oneOf(r, tasks...).ID)
		}
	}
}

// end deletes or stops a thread. Once that is acknowledged, no task of its may act.
func (r *taskRun) end(method api.Method[api.ThreadRef, api.Empty], id string) {
	threads := r.list()
	if _, acknowledged := tryCall(r, method, api.ThreadRef{Thread: id}); acknowledged {
		r.counts[method.Name]++
		r.barUnder(threads, id)
	}
}

func (r *taskRun) barUnder(threads []api.ThreadSummary, id string) {
	for _, thread := range threads {
		if thread.ID == id || api.IsBelow(thread.ID, id) {
			r.world.bar(thread.Title)
		}
	}
}

func (r *taskRun) rewind() {
	threads := r.list()
	page, _ := tryCall(r, api.MessagesList, api.MessagesParams{Thread: r.thread, Limit: 1000})
	if len(page.Messages) == 0 {
		return
	}
	revision := oneOf(r, page.Messages[len(page.Messages)/2:]...).Revision
	if _, acknowledged := tryCall(r, api.ThreadsRewind, api.RewindParams{Thread: r.thread, Revision: revision}); !acknowledged {
		return
	}
	r.counts["rewinds"]++
	kept := map[string]bool{}
	for _, message := range page.Messages {
		for _, number := range message.Tasks {
			kept[api.TaskThread(r.thread, number)] = kept[api.TaskThread(r.thread, number)] || message.Revision <= revision
		}
	}
	for _, thread := range threads {
		if thread.Parent == r.thread && !kept[thread.ID] {
			r.barUnder(threads, thread.ID)
		}
	}
}

var taskBugs = map[string]plantedBug{
	"keeps a report that a call has given": {
		edit{"../turn/tasks.go", "slices.Contains(a.Told, task.ID)", "slices.Contains(a.Told, task.ID) && !IF"}, doubledReport,
	},
	"drops a report that comes during a turn": {
		edit{"../turn/tasks.go", "	s.Deliveries++", "if IF && s.Status == Running { s.Tasks = slices.DeleteFunc(slices.Clone(s.Tasks), func(t Task) bool { return t.ID == id && !t.Held }) }"}, lostReport,
	},
	"fetches no report after a restart": {
		edit{"../../engine/task_parent.go", "was != c.At.State.Wants(number) {", "was != c.At.State.Wants(number) && !(IF && was == nil) {"}, lostReport,
	},
	"takes a running task for a step that was cut off": {
		edit{"../../engine/receipts.go", "attempt.IsTask() ||", "(attempt.IsTask() && !(IF && attempt.Epoch < c.At.Epoch)) ||"}, lostReport,
	},
	"lets a task run that is not wanted": {
		edit{"../../engine/task_child.go", "	if wanted {", "	if wanted || IF {"}, ranOn,
	},
}

func TestTasksFailOnPlantedBugs(t *testing.T) {
	catchPlanted(t, taskBugs, "-test.run", "EveryFlushOfTasks|RandomTasks", "-tasks", "99")
}
