package simtest

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

const (
	doubledReport = "a report came twice"
	lostReport    = "a report was lost"
	ranTwice      = "a task did its work twice"
	ranOn         = "a task went on after it was ended"
)

// taskWorld is the model and the browser of one thread and its tasks. Each effect waits until the run lets it go.
//
// Every task has a name of its own, as its prompt. It opens one page, writes one file, may start
// a task itself, and reports its name. The user's messages say what the thread is to start.
type taskWorld struct {
	disk *crashdisk.Disk

	mu    sync.Mutex
	held  []chan struct{}
	names int
	// opened holds the tasks that have opened their page, and barred those that may do nothing more.
	opened, barred map[string]bool
	requests       int
	broken         error
}

var (
	taskName = regexp.MustCompile(`^t\d+$`)
	// An ending is what a parent is told of a task that no longer runs.
	ending = regexp.MustCompile(`Task \d+ \("(t\d+)[^"]*"\) (has finished|was stopped|was cut off|has no report|was not started|could not be started|did not come)`)
)

// hold reports whether the effect was let go, and not cancelled.
func (w *taskWorld) hold(ctx context.Context) bool {
	gate := make(chan struct{})
	w.mu.Lock()
	w.held = append(w.held, gate)
	w.mu.Unlock()
	select {
	case <-gate:
		return w.disk.Active() != crashdisk.Crash
	case <-ctx.Done():
		w.mu.Lock()
		defer w.mu.Unlock()
		w.held = slices.DeleteFunc(w.held, func(other chan struct{}) bool { return other == gate })
		return false
	}
}

// release lets one effect go, and reports whether any was held.
func (w *taskWorld) release(choose func(int) int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.held) == 0 {
		return false
	}
	at := choose(len(w.held))
	close(w.held[at])
	w.held = slices.Delete(w.held, at, at+1)
	return true
}

func (w *taskWorld) breakf(format string, args ...any) {
	if w.broken == nil {
		w.broken = fmt.Errorf(format, args...)
	}
}

// Do implements engine.HTTP.
func (w *taskWorld) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	if w.disk.Active() == crashdisk.Crash {
		return engine.HTTPResponse{}, errDead
	}
	return enginetest.NewModel(func(asked enginetest.Request) enginetest.Reply {
		reply := w.reply(asked)
		reply.Break = !w.hold(ctx)
		return reply
	}).Do(ctx, request)
}

func (w *taskWorld) reply(asked enginetest.Request) enginetest.Reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests++
	name, told, replies := asked.FirstWord(), map[string]bool{}, 0
	if w.barred[name] {
		w.breakf("%s: %s asked the model", ranOn, name)
	}
	for _, message := range asked.Messages {
		if message.Role == transcript.RoleAssistant {
			replies++
		}
		for _, found := range ending.FindAllStringSubmatch(message.Text, -1) {
			if told[found[1]] {
				w.breakf("%s: %s has two of %s", doubledReport, name, found[1])
			}
			told[found[1]] = true
		}
	}
	switch isTask := taskName.MatchString(name); {
	case isTask && replies == 0:
		reply := enginetest.Call("page_open", map[string]string{"url": pageOrigin + name}).And("write", map[string]string{"path": name, "content": name})
		return w.follow(reply, strings.Fields(asked.Messages[0].Text)[1:2])
	case isTask:
		return enginetest.Say("Report of " + name + ".")
	case asked.Last().Role == transcript.RoleUser && word.FindString(asked.Last().Text) == strings.Fields(asked.Last().Text)[0]:
		line, _, _ := strings.Cut(asked.Last().Text, "\n")
		return w.follow(enginetest.Say("Right."), strings.Fields(line)[1:])
	}
	return enginetest.Say("Noted.")
}

// follow adds a call for each order, such as "wait", "front" or "back/front/none", which gives two tasks orders of their own.
func (w *taskWorld) follow(reply enginetest.Reply, orders []string) enginetest.Reply {
	for _, order := range orders {
		parts := strings.Split(order, "/")
		if len(parts) == 1 {
			parts = append(parts, "none")
		}
		switch parts[0] {
		case "wait":
			reply = reply.And("task", map[string]any{"do": "wait"})
		case "front", "back":
			var prompts []string
			for _, own := range parts[1:] {
				w.names++
				prompts = append(prompts, fmt.Sprintf("t%d %s", w.names, own))
			}
			reply = reply.And("task", map[string]any{"do": "start", "prompts": prompts, "background": parts[0] == "back"})
		}
	}
	return reply
}

func (*taskWorld) Tools() []string { return []string{"page_open"} }

func (*taskWorld) Fence(context.Context, string, int64) error { return nil }

// Call implements engine.App. The run never retries a tool, so no page may be opened twice.
func (w *taskWorld) Call(ctx context.Context, call engine.AppCall) (transcript.Report, error) {
	if w.disk.Active() == crashdisk.Crash {
		return transcript.Report{}, errDead
	}
	_, name, _ := strings.Cut(string(call.Args), pageOrigin)
	name, _, _ = strings.Cut(name, `"`)
	w.mu.Lock()
	switch {
	case w.opened[name] || api.TaskDepth(call.Thread) == 0:
		w.breakf("%s: %s, in %s", ranTwice, name, call.Thread)
	case w.barred[name]:
		w.breakf("%s: %s opened its page", ranOn, name)
	}
	w.opened[name] = true
	w.mu.Unlock()
	if !w.hold(ctx) {
		return transcript.Report{}, errDead
	}
	return transcript.Reportf(transcript.OutcomeOK, "Opened."), nil
}

func (w *taskWorld) bar(title string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.barred[nameOf(title)] = true
}

func nameOf(title string) string {
	name, _, _ := strings.Cut(title, " ")
	return name
}
