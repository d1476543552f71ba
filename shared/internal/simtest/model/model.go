// Package model states the rules of a turn and of its files, with no store, wire format
// or goroutine. It imports nothing of the engine, so that it can disagree with it.
//
// A Thread is a value: one state that a thread may be in. A Belief is a set of them.
package model

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
)

// The statuses, roles and outcomes, spelled as in the API.
const (
	Idle        = "idle"
	Running     = "running"
	Waiting     = "waiting"
	Stopped     = "stopped"
	Interrupted = "interrupted"
	Failed      = "failed"

	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
	Note      = "note"

	OK       = "ok"
	Error    = "error"
	Denied   = "denied"
	Unknown  = "unknown"
	Question = "question"
	// Partial marks a reply that broke off.
	Partial = "partial"
)

// Entry is a message. A tool's has only an outcome, and a note has nothing.
type Entry struct{ Role, Text, Outcome string }

// Call is a tool call: of a page tool if it has steps, and otherwise of a file tool.
type Call struct {
	ID string
	// Steps is how many effects the call has. Resumable means that Retry skips those that are done.
	Steps     int
	Resumable bool
	// Path is written with Content. A file tool without one fails.
	Path, Content string
}

// story is what a rewind restores.
type story struct {
	line   []Entry
	files  map[string]string
	status string
	// owed means that the model has yet to answer. first is the length of the line up to the turn's first message.
	owed  bool
	first int
	// calls have no result yet. question is the effect that asked the open question.
	calls    []Call
	question int
	// news holds the paths that the user has changed. The model is told before its next request, and cannot write them until then.
	news []string
}

// Point is a moment that a thread can be rewound to.
type Point struct {
	story
	parent *Point
	key    uint64
}

// Before is the point that this one follows.
func (p *Point) Before() *Point { return p.parent }

// Adding is the point of p's line that added the entry at an index.
func (p *Point) Adding(index int) *Point {
	for len(p.parent.line) > index {
		p = p.parent
	}
	return p
}

// Thread is one possible state of a thread.
type Thread struct {
	story
	head *Point

	// A rewind leaves these alone. done counts each call's finished steps.
	queue, requests []string
	done            map[string]int

	// asked means that a model request is due, and approved that the next effect was allowed.
	asked, approved bool
	// waits counts the pauses before that request; the one in force lasts at least until then.
	waits int
	until int64
	// flight is the effect under way.
	flight int

	// A crash loses these: the results and the Stop that the disk has yet to take.
	held     []Result
	stopping bool

	rules Rules
}

// Rules are the settings that bear on a turn.
type Rules struct {
	ResendUnknown bool
	// Summarises means that the context is small enough to fill.
	Summarises bool
}

// New is a thread without messages or files.
func New(rules Rules) Thread {
	t := Thread{story: story{status: Idle}, head: &Point{}, rules: rules}
	t.mark()
	return t
}

var seed = maphash.MakeSeed()

// mark makes the present a point.
func (t *Thread) mark() {
	key := fmt.Sprint(t.head.key, t.line[len(t.head.line):], t.files, t.status, t.owed, t.first, len(t.calls), t.question, t.news)
	t.head = &Point{story: t.story, parent: t.head, key: maphash.String(seed, key)}
}

func (t Thread) key() string {
	return fmt.Sprint(t.head.key, t.status, t.queue, t.requests, t.done, t.asked, t.approved, t.waits, t.until, t.flight, t.held, t.stopping)
}

func (t *Thread) add(entry Entry) { t.line = with(t.line, entry) }

func with[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

func set[V any](old map[string]V, key string, value V) map[string]V {
	changed := map[string]V{}
	maps.Copy(changed, old)
	changed[key] = value
	return changed
}

// View is what a client can see of a thread, and the effect that the world sees under way.
type View struct {
	Status string
	Line   []Entry
	Queue  []string
	Files  map[string]string
	// Wait is the number of the pause in force.
	Wait   int
	Flight int
}

// View is what the thread must look like.
func (t Thread) View() View {
	view := View{Status: t.status, Line: t.line, Queue: t.queue, Files: t.files, Flight: t.flight}
	if t.until != 0 {
		view.Wait = t.waits
	}
	return view
}

func (v View) equal(w View) bool {
	return v.Status == w.Status && v.Wait == w.Wait && v.Flight == w.Flight &&
		slices.Equal(v.Line, w.Line) && slices.Equal(v.Queue, w.Queue) && maps.Equal(v.Files, w.Files)
}

func (v View) String() string {
	return fmt.Sprintf("%s wait=%d flight=%d queue=%.12s files=%.12s line=%.12s", v.Status, v.Wait, v.Flight, v.Queue, v.Files, v.Line)
}
