package store

import (
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// Record is one logical part of a thread, as a bundle or a fork carries it. Exactly one pointer is set.
//
// The head comes first, then the objects, then each revision followed by its messages,
// and then lines, queue, intents and attempts. Revision 1, the empty start, is left out.
type Record struct {
	Head     *Head               `json:"head,omitempty"`
	Object   *Object             `json:"-"`
	Revision *Revision           `json:"revision,omitempty"`
	Message  *LinkedMessage      `json:"message,omitempty"`
	Line     *Line               `json:"line,omitempty"`
	Queued   *transcript.Message `json:"queued,omitempty"`
	Intent   *IntentRecord       `json:"intent,omitempty"`
	Attempt  *AttemptRecord      `json:"attempt,omitempty"`
	// Only a move has these, last.
	Request *string      `json:"request,omitempty"`
	Spend   *SpendRecord `json:"spend,omitempty"`

	// Bytes is the size of the JSON that it was read from, where that can be large.
	Bytes int `json:"-"`
}

// Parts counts the pointers that are set.
func (r Record) Parts() (count int) {
	for _, set := range []bool{
		r.Head != nil, r.Object != nil, r.Revision != nil, r.Message != nil, r.Line != nil, r.Queued != nil, r.Intent != nil, r.Attempt != nil,
		r.Request != nil, r.Spend != nil,
	} {
		if set {
			count++
		}
	}
	return count
}

// Size is about the memory that a record takes.
func (r Record) Size() int {
	if r.Object != nil {
		return len(r.Object.Record)
	}
	return r.Bytes
}

// Head is where a thread stood. Its state and counters follow from the other records.
type Head struct {
	Info     Info  `json:"info"`
	Revision int64 `json:"revision"`
	Undo     int64 `json:"undo,omitempty"`
	// Intent is the open intent that was next to run.
	Intent int64     `json:"intent,omitempty"`
	Move   *MoveHead `json:"move,omitempty"`
}

// Object is a chunk, a chunk list or a node of a tree, as package objects stores it.
type Object struct {
	Digest objects.Digest
	Record []byte
}

// LinkedMessage is a message, with the id of the one before it on its line.
type LinkedMessage struct {
	Previous int64              `json:"previous,omitempty"`
	Body     transcript.Message `json:"body"`
	bytes    int
}

// IntentRecord is an intent, with the revision that asked for it.
type IntentRecord struct {
	ID       int64       `json:"id"`
	Revision int64       `json:"revision"`
	Body     turn.Intent `json:"body"`
}

// AttemptRecord is an attempt with its receipt. One that was open has no Outcome.
type AttemptRecord struct {
	Attempt
	Outcome transcript.Outcome `json:"outcome,omitempty"`
	Settled int64              `json:"settled,omitempty"`
	Adopted int64              `json:"adopted,omitempty"`
	Receipt Receipt            `json:"receipt,omitzero"`
}

const (
	startRevision = 1
	// maxID leaves room to count on, in JavaScript's numbers too.
	maxID = 1 << 48
	// batchBytes is about how much a long job handles in one transaction, or one hold of a thread's lock.
	batchBytes = 1 << 20
	// rowBytes stands for what a row costs besides its text.
	rowBytes = 512
)
