package store

import (
	"cmp"
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
)

// Check verifies a thread's pages, references and counters, the digest of every object, and
// the transcript and files of every revision. It returns the first fault as api.Corrupt.
func Check(lend Lender) error {
	if err := lend(func(t *Thread) error { return t.db.Check() }); err != nil {
		return err
	}
	if err := lend((*Thread).checkCounters); err != nil {
		return err
	}
	s, err := TakeSnapshot(lend, false)
	if err != nil {
		return err
	}
	if err := s.objects(func(Record) error { return nil }); err != nil {
		return err
	}
	c := historyChecker{lend: lend, trees: workspace.NewVerifier(lentObjects{lend}), revision: Revision{ID: startRevision, State: turn.Start()}}
	if err := s.history(c.add); err != nil {
		return err
	}
	return c.seal()
}

func (t *Thread) checkCounters() error {
	at, err := t.Position()
	if err != nil {
		return err
	}
	for _, rule := range []struct {
		what, holds string
		counter     int64
	}{
		{"last revision", "SELECT coalesce(max(id), 0) <= ? FROM revisions", at.LastRevision},
		{"last message", "SELECT coalesce(max(id), 0) <= ? FROM messages", at.LastMessage},
		{"last intent", "SELECT coalesce(max(id), 0) <= ? FROM intents", at.LastIntent},
		{"last attempt", "SELECT coalesce(max(id), 0) <= ? FROM attempts", at.LastAttempt},
		{"last queued message", "SELECT coalesce(max(id), 0) <= ? FROM queue", at.LastQueued},
		{"number of queued messages", "SELECT count(*) = ? FROM queue", int64(at.Queued)},
		{"last closed intent", "SELECT coalesce(max(id), 0) >= ? FROM intents", at.ClosedIntents},
		{"last settled attempt", "SELECT count(*) = 0 FROM attempts WHERE id <= ? AND NOT EXISTS (SELECT 1 FROM receipts WHERE attempt = id)", at.SettledAttempts},
		{"revision to undo to", "SELECT ?1 = 0 OR EXISTS (SELECT 1 FROM revisions WHERE id = ?1)", at.Undo},
	} {
		var holds bool
		if _, err := t.db.Get(rule.holds, []any{rule.counter}, &holds); err != nil {
			return err
		}
		if !holds {
			return t.damaged(fmt.Sprintf("it gives %d as its %s, which its rows contradict", rule.counter, rule.what))
		}
	}
	return nil
}

// historyChecker holds stored revisions and messages to the rules of an import.
type historyChecker struct {
	lend     Lender
	trees    *workspace.Verifier
	revision Revision
	end      lineEnd
}

func (c *historyChecker) add(record Record) error {
	if next := record.Message; next != nil {
		if err := checkMessage(next.Body); err != nil {
			return api.Errorf(api.Corrupt, "%w", err)
		}
		err := c.lend(func(t *Thread) error { return t.checkLink(c.end, *next) })
		c.end.add(next.Body)
		return err
	}
	if err := c.seal(); err != nil {
		return err
	}
	last := c.revision.ID
	if c.revision = *record.Revision; c.revision.Parent == last {
		return nil
	}
	return c.lend(func(t *Thread) error {
		parent, err := t.Revision(c.revision.Parent)
		if api.KindOf(err) == api.NotFound {
			return broken("revision %d has no parent", c.revision.ID)
		} else if err != nil {
			return err
		}
		c.end, err = t.lineEndAt(parent)
		return err
	})
}

func (c *historyChecker) seal() error {
	if err := c.end.checkRevision(c.revision); err != nil {
		return err
	}
	return cmp.Or(c.trees.Verify(c.revision.Workspace), c.trees.Verify(c.revision.State.Packs.States))
}
