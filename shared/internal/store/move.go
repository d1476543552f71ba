package store

import (
	"errors"
	"io/fs"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/turn"
)

// Departure marks a thread that takes no writes, because it is moving or has moved. It is in the
// thread's own file, so that the loss of the host store cannot bring a sealed copy to life.
type Departure struct {
	Move string    `json:"move"`
	To   api.Place `json:"to"`
	Head int64     `json:"head"`
	// Sealed means that the destination may have been told to activate its copy, and Gone that it has.
	Sealed bool `json:"sealed,omitempty"`
	Gone   bool `json:"gone,omitempty"`
}

// Guidance is the user's instructions, which a thread takes along to a host that lacks them.
type Guidance struct {
	Standing string `json:"standing,omitempty"`
	// Text is that of the saved prompt with the id Prompt.
	Prompt string `json:"prompt,omitempty"`
	Text   string `json:"text,omitempty"`
}

// MoveHead is what a move's bundle has beside an export's head.
type MoveHead struct {
	Thread string `json:"thread"`
	Move   string `json:"move"`
	// Running means that the turn goes on. A call that had asked a question asks it again.
	Running bool `json:"running,omitempty"`
	// The destination counts on from these, so that no id or attempt's name is used twice.
	Epoch        int64 `json:"epoch"`
	LastRevision int64 `json:"lastRevision"`
	LastMessage  int64 `json:"lastMessage"`
	LastQueued   int64 `json:"lastQueued"`
}

// MoveHead describes a frozen thread.
func (p Position) MoveHead(thread string) *MoveHead {
	return &MoveHead{
		Thread: thread, Move: p.Info.Departure.Move, Running: p.State.Status == turn.Running || p.State.Status == turn.Waiting,
		Epoch: p.Epoch, LastRevision: p.LastRevision, LastMessage: p.LastMessage, LastQueued: p.LastQueued,
	}
}

// Bytes is the thread's size as it is stored.
func (t *Thread) Bytes() (int64, error) {
	var pages, free, size int64
	for pragma, value := range map[string]*int64{"page_count": &pages, "freelist_count": &free, "page_size": &size} {
		if _, err := t.db.Get("PRAGMA "+pragma, nil, value); err != nil {
			return 0, err
		}
	}
	return (pages - free) * size, nil
}

// Requests emits the request ids of a frozen thread, so that a send that is repeated after the move has no second effect.
func (s *Snapshot) Requests(emit func(Record) error) error {
	for after := ""; ; {
		var batch []string
		err := s.lend(func(t *Thread) error {
			return t.db.Query("SELECT id FROM requests WHERE id > ? ORDER BY id LIMIT ?", []any{after, batchBytes / rowBytes}, func(row sqlitedb.Row) error {
				err := row.Scan(&after)
				batch = append(batch, after)
				return err
			})
		})
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, id := range batch {
			if err := emit(Record{Request: &id}); err != nil {
				return err
			}
		}
	}
}

func (r *restorer) beginMove() error {
	m := r.head.Move
	if m == nil || min(m.Epoch, m.LastRevision, m.LastMessage, m.LastQueued) < 0 || max(m.Epoch, m.LastRevision, m.LastMessage, m.LastQueued) > maxID {
		return broken("its head is not that of a move")
	}
	r.At.Epoch, r.At.LastQueued = m.Epoch+1, m.LastQueued
	return nil
}

func (r *restorer) addRequest(id string) error {
	if len(id) > api.MaxNameBytes {
		return broken("a request id is too long")
	}
	_, err := r.NoteRequest(id)
	return err
}

// finishMove leaves a turn that was between two steps ready to take the next.
func (r *restorer) finishMove() error {
	at, m := r.At, r.head.Move
	at.LastRevision, at.LastMessage = max(at.LastRevision, m.LastRevision), max(at.LastMessage, m.LastMessage)
	if !m.Running {
		return nil
	}
	state := at.State
	if state.Unknown != nil {
		return broken("it is running past a step whose outcome is unknown")
	}
	state.Status, state.Reason, state.Cause = turn.Running, "", ""
	_, err := r.Apply(turn.Save(at.Head, state, at.Workspace))
	return err
}

func stagedName(move string) string { return "move-" + move + threadSuffix }

// CreateStaged is Create for the copy that a move brings, in a file that no thread is opened from.
func CreateStaged(disk port.Disk, move, id string, info Info) (*Thread, error) {
	if err := RemoveStaged(disk, move); err != nil {
		return nil, err
	}
	return create(disk, stagedName(move), id, info)
}

// RemoveStaged deletes a move's closed copy, if there is one.
func RemoveStaged(disk port.Disk, move string) error { return sqlitedb.Remove(disk, stagedName(move)) }

// Install puts a staged copy in the place of the thread's closed file. It can be repeated
// after a crash, and the thread must not be opened until it has succeeded.
func Install(disk port.Disk, move, id string) error {
	switch _, err := disk.Size(stagedName(move)); {
	case errors.Is(err, fs.ErrNotExist):
		return RemoveStaged(disk, move)
	case err != nil:
		return sqlitedb.DiskError(err)
	}
	if err := sqlitedb.Remove(disk, FileName(id)); err != nil {
		return err
	}
	return sqlitedb.SetAside(disk, stagedName(move), FileName(id))
}
