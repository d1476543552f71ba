package store

import (
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/workspace"
)

// Files is the workspace at the head, to read.
func (t *Thread) Files() (workspace.Tree, error) {
	at, err := t.Position()
	return t.FilesAt(at.Workspace), err
}

// FilesAt is the workspace with a root, to read.
func (t *Thread) FilesAt(root string) workspace.Tree {
	return workspace.Open(objectTable{thread: t}, root)
}

// Files is the workspace at the head, to read and to derive new trees from.
func (tx *Tx) Files() workspace.Tree {
	return workspace.Open(objectTable{thread: tx.Thread, tx: tx}, tx.At.Workspace)
}

// objectTable is the thread's objects.Backend. Without a transaction it only reads.
type objectTable struct {
	thread *Thread
	tx     *Tx
}

func (o objectTable) Get(digest objects.Digest) (record []byte, err error) {
	found, err := o.thread.db.Get("SELECT record FROM objects WHERE digest = ?", []any{digest[:]}, &record)
	if err == nil && !found {
		err = o.thread.damaged(fmt.Sprintf("object %x is missing", digest[:8]))
	}
	return record, err
}

func (o objectTable) Has(digest objects.Digest) (bool, error) {
	return o.thread.db.Get("SELECT 1 FROM objects WHERE digest = ?", []any{digest[:]})
}

func (o objectTable) Put(digest objects.Digest, record []byte) error {
	if o.tx == nil {
		return api.Errorf(api.Internal, "an object was written outside a transaction")
	}
	if held, err := o.Has(digest); held || err != nil {
		return err
	}
	if o.tx.At.ObjectBytes+int64(len(record)) > api.MaxObjectBytes {
		return api.Errorf(api.Limit, "this thread holds its limit of %d GiB of files over all its revisions; free its old lines or start a new thread", api.MaxObjectBytes>>30)
	}
	o.tx.At.ObjectBytes += int64(len(record))
	return o.thread.db.Exec("INSERT INTO objects VALUES (?, ?)", digest[:], record)
}
