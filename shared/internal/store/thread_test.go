package store

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// subject is a thread's store on a disk that can crash.
type subject struct {
	*Thread
	t    *testing.T
	disk *crashdisk.Disk
}

const subjectID = "subject"

func newSubject(t *testing.T) *subject {
	t.Helper()
	s := &subject{t: t, disk: crashdisk.New(1)}
	s.adopt(Create(s.disk, subjectID, Info{Connection: "main", Model: "scripted"}))
	return s
}

func (s *subject) adopt(opened *Thread, err error) {
	s.t.Helper()
	s.must(err)
	s.Thread = opened
	s.t.Cleanup(func() { _ = opened.Close() }) // Its disk may have crashed.
}

func (s *subject) restart(loss crashdisk.Loss) {
	s.t.Helper()
	s.disk.Crash()
	_ = s.Close() // It can only report the crash.
	s.disk.Restart(loss)
	s.adopt(Open(s.disk, subjectID))
}

func (s *subject) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *subject) wantError(err error, kind api.ErrorKind, says string) {
	s.t.Helper()
	if api.KindOf(err) != kind || !strings.Contains(err.Error(), says) {
		s.t.Fatalf("got %q: %v, want %q with %q", api.KindOf(err), err, kind, says)
	}
}

func (s *subject) update(work func(*Tx) error) {
	s.t.Helper()
	s.must(s.Update(1, work))
}

func (s *subject) at() Position {
	s.t.Helper()
	at, err := s.Position()
	s.must(err)
	return at
}

// say adds a revision with a message, and a file of a size that has the message as its name.
func (s *subject) say(text string, size int64) (revision int64) {
	s.t.Helper()
	s.update(func(tx *Tx) error { return say(tx, text, size) })
	return s.at().Head
}

func say(tx *Tx, text string, size int64) error {
	tree, _, err := tx.Files().Write(text, filestest.Noise(text[0], size))
	if err != nil {
		return err
	}
	proposal := turn.Save(tx.At.Head, tx.At.State, tree.Root())
	proposal.Entries = []transcript.Message{{ID: tx.At.LastMessage + 1, Role: transcript.RoleUser, Blocks: transcript.TextBlocks(text)}}
	_, err = tx.Apply(proposal)
	return err
}

func (s *subject) rewind(revision int64) {
	s.t.Helper()
	s.update(func(tx *Tx) error { return tx.Rewind(revision) })
}

// wantLine checks both the messages and the files, which say keeps alike.
func (s *subject) wantLine(want ...string) {
	s.t.Helper()
	var texts, paths []string
	for message, err := range s.Backward(s.at().Tip) {
		s.must(err)
		texts = slices.Insert(texts, 0, message.Text())
	}
	tree, err := s.Files()
	s.must(err)
	for file, err := range tree.List("") {
		s.must(err)
		paths = append(paths, file.Path)
	}
	if !slices.Equal(texts, want) || !slices.Equal(paths, want) {
		s.t.Fatalf("the line is %q with the files %q, want %q", texts, paths, want)
	}
}

func (s *subject) wantLines(want ...int64) {
	s.t.Helper()
	lines, err := s.Lines()
	s.must(err)
	var got []int64
	for _, line := range lines {
		got = append(got, line.Revision)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the left lines end at %v, want %v", got, want)
	}
}

// intend opens an intent, and reserves an attempt at it.
func intend(tx *Tx) (*Ticket, error) {
	proposal := turn.Save(tx.At.Head, tx.At.State, tx.At.Workspace)
	proposal.Intents = []turn.Intent{{Kind: turn.IntentTool}}
	if _, err := tx.Apply(proposal); err != nil {
		return nil, err
	}
	return tx.Reserve(Intent{ID: tx.At.LastIntent})
}

func TestATicketIsGoodOnceAndOnlyAfterItsFlush(t *testing.T) {
	s := newSubject(t)
	var ticket *Ticket
	reserve := func(tx *Tx) (err error) {
		if ticket, err = intend(tx); ticket.Use() {
			t.Error("the ticket is good before the commit")
		}
		return err
	}
	s.disk.Plan(crashdisk.FailedFlush, 0)
	if s.wantError(s.Update(1, reserve), api.Unavailable, "storage failed"); ticket.Use() {
		t.Error("the ticket is good after a failed flush")
	}
	if s.update(reserve); !ticket.Use() || ticket.Use() {
		t.Error("the ticket is not good exactly once")
	}
	s.restart(crashdisk.Drop)
	if open, err := s.OpenAttempts(); err != nil || len(open) == 0 || open[0] != ticket.Attempt() {
		t.Errorf("after a crash the open attempts are %+v, %v; want %+v first", open, err, ticket.Attempt())
	}
}

func TestEachOwnerCommitsANewEpoch(t *testing.T) {
	s := newSubject(t)
	s.say("a", 0)
	s.say("b", 0)
	first := s.at().Epoch
	s.restart(crashdisk.Drop)
	read := s.at().Epoch
	if s.say("c", 0); first != 1 || read != 1 || s.at().Epoch != 2 {
		t.Errorf("the epochs are %d, %d and %d; want 1, 1 and 2", first, read, s.at().Epoch)
	}
	s.must(s.db.Tx(func() error { return s.db.Exec("UPDATE thread SET epoch = 3") }))
	s.wantError(s.Update(1, func(tx *Tx) error { return say(tx, "d", 0) }), api.Conflict, "taken this thread over")
	s.wantLine("a", "b", "c")
}

func TestApplyRefusesAStaleOrOverLimitProposal(t *testing.T) {
	s := newSubject(t)
	s.say("a", 0)
	apply := func(tx *Tx, proposal turn.Proposal) error {
		_, err := tx.Apply(proposal)
		return err
	}
	for _, test := range []struct {
		kind api.ErrorKind
		says string
		work func(*Tx) error
	}{
		{api.Conflict, "not 1", func(tx *Tx) error { return apply(tx, turn.Proposal{Expected: 1}) }},
		{api.Limit, "limit is 8", func(tx *Tx) error {
			return apply(tx, turn.Proposal{Expected: tx.At.Head, Intents: make([]turn.Intent, api.MaxIntents+1)})
		}},
		{api.Limit, "1048576 revisions", func(tx *Tx) error {
			tx.At.Revisions = api.MaxRevisions - 1
			s.must(say(tx, "b", 0))
			return say(tx, "c", 0)
		}},
		{api.Limit, "16 GiB", func(tx *Tx) error {
			tx.At.ObjectBytes = api.MaxObjectBytes - 10_000
			s.must(say(tx, "b", 5000))
			return say(tx, "c", 5000)
		}},
	} {
		s.wantError(s.Update(1, test.work), test.kind, test.says)
		s.wantLine("a")
		s.must(Check(s.Lend))
	}
}

func TestEveryLineStaysReachable(t *testing.T) {
	s := newSubject(t)
	a, b := s.say("a", 10), s.say("b", 10)
	s.rewind(a)
	s.wantLine("a")
	s.rewind(1)
	s.wantLines(b) // That line already reaches a.
	s.rewind(a)
	c := s.say("c", 10)
	s.wantLine("a", "c")
	s.rewind(b)
	s.restart(crashdisk.Drop)
	s.wantLine("a", "b")
	if s.wantLines(c); s.at().Undo != c {
		t.Errorf("the undo is %d, want %d", s.at().Undo, c)
	}
}

func TestARewindCancelsIntentsAndKeepsAttemptsAndRequestIDs(t *testing.T) {
	s := newSubject(t)
	var ticket *Ticket
	s.update(func(tx *Tx) (err error) {
		_, noted := tx.NoteRequest("once")
		ticket, err = intend(tx)
		return errors.Join(noted, err)
	})
	s.rewind(1)
	s.update(func(tx *Tx) error {
		isNew, noted := tx.NoteRequest("once")
		open, err := tx.OpenAttempts()
		if isNew || len(open) != 1 || tx.At.IsFirst(ticket.Attempt().Intent) {
			t.Errorf("the request id is new: %t; the open attempts are %+v; the counters are %+v", isNew, open, tx.At.Counters)
		}
		return errors.Join(noted, err)
	})
}

func TestAStepIsDoneOnlyForItsOwnCall(t *testing.T) {
	s := newSubject(t)
	call, other := Intent{ID: 1, Intent: turn.Intent{Reply: 1, Call: 1}}, Intent{ID: 1, Intent: turn.Intent{Reply: 1, Call: 10}}
	s.update(func(tx *Tx) error {
		parent, err := intend(tx)
		s.must(err)
		for key, outcome := range map[string]transcript.Outcome{"0": transcript.OutcomeOK, "1": transcript.OutcomeUnknown} {
			step, err := tx.ReserveStep(parent.Attempt(), call, key)
			s.must(err)
			s.must(tx.Settle(step.Attempt().ID, Receipt{Outcome: outcome, Report: &transcript.Report{Outcome: outcome, Text: "Step " + key}}, 0))
		}
		return nil
	})
	done, _ := s.DoneStep(call, "0")
	unknown, _ := s.DoneStep(call, "1")
	count, _ := s.StepsDone(call)
	if ofOther, err := s.StepsDone(other); err != nil || done == nil || done.Text != "Step 0" || unknown != nil || count != 1 || ofOther != 0 {
		t.Errorf("got %+v, %+v, %d and %d (%v)", done, unknown, count, ofOther, err)
	}
}
