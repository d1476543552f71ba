package store

import (
	"cmp"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// link ties a revision to its parent, or a message to the one before it.
type link struct{ id, to int64 }

func linkColumns(l *link) []any { return []any{&l.id, &l.to} }

var (
	revisionLinks = table[link]{lostRevisions, "SELECT id, 0, id, parent FROM revisions WHERE id BETWEEN ? AND ? ORDER BY id", linkColumns}
	messageLinks  = table[link]{lostMessages, "SELECT id, 0, id, previous FROM messages WHERE id BETWEEN ? AND ? ORDER BY id", linkColumns}
)

// idSet is a set of ids, in rising order.
type idSet []int64

func (s idSet) has(id int64) bool {
	_, found := slices.BinarySearch(s, id)
	return found
}

// ancestry is the given rows and all that they lead back to. A row that is lost is taken to follow the one below it.
func (s *Snapshot) ancestry(links table[link], ends ...int64) (idSet, error) {
	var all []link
	if err := each(rows(s, links, 1, slices.Max(ends)), func(l link) error { all = append(all, l); return nil }); err != nil {
		return nil, err
	}
	reached := make([]bool, len(all))
	reach := func(id int64) {
		if after, _ := slices.BinarySearchFunc(all, id+1, func(l link, id int64) int { return cmp.Compare(l.id, id) }); after > 0 {
			reached[after-1] = true
		}
	}
	for _, end := range ends {
		reach(end)
	}
	var ids idSet
	for at, l := range slices.Backward(all) {
		if reached[at] {
			ids = append(ids, l.id)
			reach(l.to)
		}
	}
	slices.Reverse(ids)
	return ids, nil
}

// Transcript emits the messages of the current line, oldest first.
func (s *Snapshot) Transcript(emit func(transcript.Message) error) error {
	tip := s.counters.LastMessage
	err := s.lend(func(t *Thread) error {
		_, err := t.db.Get("SELECT tip FROM revisions WHERE id = ?", []any{s.Head.Revision}, &tip)
		return s.tolerate(lostHead, err)
	})
	if err != nil {
		return err
	}
	line, err := s.ancestry(messageLinks, tip)
	if err != nil {
		return err
	}
	return each(rows(s, messageRows, 1, tip), func(message LinkedMessage) error {
		if !line.has(message.Body.ID) {
			return nil
		}
		return emit(message.Body)
	})
}

// Fork emits the line that ends at a revision as a thread of its own: its files, and the
// attempts that it asked for or that ran its calls, but no other line and no queue.
func (s *Snapshot) Fork(end int64, emit func(Record) error) error {
	line, err := s.ancestry(revisionLinks, min(end, s.counters.LastRevision))
	if err != nil {
		return err
	}
	if !line.has(end) {
		return api.Errorf(api.NotFound, "This thread has no revision %d. Use one from messages.list or threads.lines.", end)
	}
	if err := emit(Record{Head: &Head{Revision: end}}); err != nil {
		return err
	}
	source := lentObjects{s.lend}
	_, err = s.reach(line, func(id objects.Digest) error {
		record, err := source.Get(id)
		if err != nil {
			return err
		}
		return emit(Record{Object: &Object{Digest: id, Record: record}})
	})
	if err != nil {
		return err
	}
	var messages, intents idSet
	onLine := func(r Record) error {
		switch {
		case r.Message != nil && line.has(r.Message.Body.Revision):
			messages = append(messages, r.Message.Body.ID)
		case r.Intent != nil && (line.has(r.Intent.Revision) || messages.has(r.Intent.Body.Reply)):
			intents = append(intents, r.Intent.ID)
		case r.Revision != nil && line.has(r.Revision.ID), r.Attempt != nil && intents.has(r.Attempt.Intent):
		default:
			return nil
		}
		return emit(r)
	}
	if err := s.history(onLine); err != nil {
		return err
	}
	return s.attempts(onLine)
}

// reach visits, once each, the objects that the files of some revisions need.
func (s *Snapshot) reach(revisions idSet, visit func(objects.Digest) error) (map[objects.Digest]bool, error) {
	seen := map[objects.Digest]bool{}
	return seen, each(rows(s, revisionRows, startRevision, slices.Max(revisions)), func(revision Revision) error {
		if !revisions.has(revision.ID) {
			return nil
		}
		synced := s.link.Synced(revision.State)
		for _, root := range []string{revision.Workspace, synced.Base, synced.Target, revision.State.Packs.States} {
			err := workspace.Reach(lentObjects{s.lend}, root, func(id objects.Digest) (bool, error) {
				if seen[id] {
					return false, nil
				}
				seen[id] = true
				return true, visit(id)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
