package engine_test

import (
	"errors"
	"os"
	"testing"

	"bobbin/shared/api"
)

func TestAFileThatComesBackToTheFolderIsNotDeleted(t *testing.T) {
	r := openFolderRig(t, texts{"a": "a"})
	id := r.linked(false)
	r.edit(id, texts{"new": "made"})
	made := r.get(id).Head
	r.apply(id)
	do(r.rig, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: made})
	r.must(os.Remove(r.folder.at("new")))
	for range 2 {
		do(r.rig, api.FolderRefresh, api.ThreadRef{Thread: id})
	}
	r.edit(id, texts{"new": ""})
	r.put(texts{"new": "made"})
	do(r.rig, api.FolderRefresh, api.ThreadRef{Thread: id})
	r.apply(id)
	same(r.rig, "the disk", r.onDisk(), texts{"a": "a", "new": "made"})
}

func TestAMovedFileStaysUntilItsNewPathIsWritten(t *testing.T) {
	r := openFolderRig(t, texts{".gitignore": "*.bak", "a": "one", "b": "two", "c": "three"})
	id := r.linked(false)
	r.edit(id, texts{"a": "", "a.bak": "one", "b": "", "fails": "two", "c": "", "d": "three"})
	r.folder.before = func(name string) error { return map[string]error{"fails": errors.New("no room")}[name] }
	r.apply(id)
	same(r.rig, "the disk", r.onDisk(), texts{".gitignore": "*.bak", "a": "one", "b": "two", "d": "three"})
	r.folder.before = nil
	r.apply(id, "a", "b", "fails")
	same(r.rig, "the disk, once they are named", r.onDisk(), texts{".gitignore": "*.bak", "fails": "two", "d": "three"})
}

func TestARewindToUnappliedChangesEndsWritingAtOnce(t *testing.T) {
	r := openFolderRig(t, texts{"notes": "kept"})
	id := r.linked(false)
	r.edit(id, texts{"notes": ""})
	deleted := r.get(id).Head
	r.edit(id, texts{"notes": "kept"})
	do(r.rig, api.FolderUpdate, api.FolderUpdateParams{Thread: id, AtOnce: true})
	do(r.rig, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: deleted})
	r.ask(id, "Hello")
	same(r.rig, "the disk", r.onDisk(), texts{"notes": "kept"})
}
