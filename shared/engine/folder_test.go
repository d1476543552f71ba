package engine_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

type watchingPages struct {
	*pages
	rig *folderRig
}

func (w watchingPages) Call(ctx context.Context, call engine.AppCall) (transcript.Report, error) {
	w.rig.onPage = append(w.rig.onPage, w.rig.onDisk())
	return w.pages.Call(ctx, call)
}

var pressKey = map[string]any{"steps": []texts{{"do": "press", "key": "F5"}}}

func TestFolderIsReadInAndRefreshedBeforeEachTurn(t *testing.T) {
	large := strings.Repeat("a line of a large file\n", 30_000)
	r := openFolderRig(t, texts{
		".gitignore": "\ufeff*.log\r\nbuild/\r\n", "a.txt": "a", "src/b.js": "b", "large": large, "empty": "", "cafe\u0301/menu": "decomposed",
		"x.log": "no", "build/out": "no", ".git/config": "no", "sub/.GIT/HEAD": "no", ".git/info/exclude": "private", "private": "no", `back\slash`: "no",
	})
	r.must(os.Symlink("a.txt", r.folder.at("link")))
	id := r.linked(false)
	want := texts{".gitignore": "\ufeff*.log\r\nbuild/\r\n", "a.txt": "a", "src/b.js": "b", "large": large, "empty": "", "café/menu": "decomposed"}
	same(r.rig, "the workspace", r.inThread(id), want)
	same(r.rig, "how many were left out", len(r.state(id).Unread), 2)

	head := r.get(id).Head
	r.folder.set(func() { r.folder.reads = nil })
	do(r.rig, api.FolderRefresh, api.ThreadRef{Thread: id})
	same(r.rig, "what an idle refresh reads", r.folder.reads, []string{".git/info/exclude", ".gitignore"})
	same(r.rig, "the head", r.get(id).Head, head)

	r.ask(id, "Hello")
	r.wantTold(`folder "project"`)
	r.put(texts{"a.txt": "A", "new": "n"})
	r.must(os.RemoveAll(r.folder.at("src")))
	r.model.SetScript(enginetest.Sequence(enginetest.Call("read", texts{"path": "a.txt"}), writing("café/menu", "composed"), enginetest.Say("Done.")))
	r.ask(id, "Again")
	r.wantTold(`before you rely on them: "a.txt", "new", "src/b.js".`)
	want["a.txt"], want["new"], want["café/menu"] = "A", "n", "composed"
	delete(want, "src/b.js")
	same(r.rig, "the refreshed workspace", r.inThread(id), want)
	messages := do(r.rig, api.MessagesList, api.MessagesParams{Thread: id}).Messages
	same(r.rig, "the turn's own changes", do(r.rig, api.ChangesList, api.ChangesParams{Thread: id, Message: messages[len(messages)-1].ID}).Total, 1)

	same(r.rig, "the disk before an apply", r.onDisk()["cafe\u0301/menu"], "decomposed")
	same(r.rig, "the apply", r.apply(id), api.Applied{Written: 1, Left: []api.FolderChange{}})
	same(r.rig, "the disk after it", r.onDisk()["cafe\u0301/menu"], "composed")
	r.wantSound(id)
}

func TestFolderConflictsAreNeverOverwrittenUnasked(t *testing.T) {
	r := openFolderRig(t, texts{"both": "0", "gone": "0", "dropped": "0", "alike": "0", "late": "0"})
	id := r.linked(false)
	r.edit(id, texts{"both": "thread", "gone": "thread", "dropped": "", "alike": "same", "late": "thread", "new": "thread"})
	r.put(texts{"both": "disk", "dropped": "disk", "alike": "same", "new": "disk"})
	r.must(os.Remove(r.folder.at("gone")))
	r.ask(id, "Hello")
	r.wantTold("changed both")
	r.wantPending(id, "conflict both", "conflict dropped", "conflict gone", "conflict new", "ready late")

	r.folder.before = func(name string) error {
		r.put(texts{name: "saved during the apply"})
		return nil
	}
	result := r.apply(id)
	r.folder.before = nil
	same(r.rig, "the apply", []int{result.Written, len(result.Left)}, []int{0, 5})
	same(r.rig, "the disk", r.onDisk(), texts{"both": "disk", "dropped": "disk", "alike": "same", "new": "disk", "late": "saved during the apply"})
	same(r.rig, "the diff", do(r.rig, api.FolderDiff, api.FolderDiffParams{Thread: id, Path: "both"}).Hunks[0].Lines,
		[]api.DiffLine{{Change: api.LineRemoved, Text: "disk"}, {Change: api.LineAdded, Text: "thread"}})

	state := r.state(id)
	r.put(texts{"both": "disk again"})
	refuse(r.rig, api.Conflict, "changed on disk again", api.FolderResolve, api.ResolveParams{Thread: id, Path: "both", Keep: api.SideThread, Disk: state.Changes[0].Disk})
	for _, change := range r.state(id).Changes {
		keep := map[bool]api.Side{true: api.SideDisk, false: api.SideThread}[change.Path == "new" || change.Path == "late"]
		do(r.rig, api.FolderResolve, api.ResolveParams{Thread: id, Path: change.Path, Keep: keep, Disk: change.Disk})
	}
	want := texts{"both": "thread", "gone": "thread", "alike": "same", "new": "disk", "late": "saved during the apply"}
	same(r.rig, "the disk at last", r.onDisk(), want)
	same(r.rig, "the workspace", r.inThread(id), want)
	r.wantPending(id)
	refuse(r.rig, api.Conflict, "since they were listed", api.FolderApply, api.ApplyParams{Thread: id, Version: &state.Version})
}

func TestFolderRefusesWhatMustNotBeWritten(t *testing.T) {
	before := texts{".git/config": "c", ".gitignore": "node_modules\n.env\n", ".env": "secret", "Readme.md": "r", "Src/a": "a", "swap/inner": "i", "Old": "o", "full/x": "inner", "full/.env": "e"}
	r := openFolderRig(t, before)
	outside := t.TempDir()
	r.must(os.Symlink(outside, r.folder.at("out")))
	id := r.linked(false)
	r.edit(id, texts{"swap/inner": "", "Old": "", "full/x": ""})
	r.edit(id, texts{
		".git/hooks/pre-commit": "x", ".GIT/config": "x", "deep/.gIt": "x", ".git./x": "x", "GIT~1/x": "x", ".g\u200cit/x": "x", ".git::$INDEX_ALLOCATION/x": "x",
		"README.md": "x", "src/b": "x", "Twin": "1", "twin": "2", "out/x": "x", "full": "x",
		".env": "x", "node_modules/a/b": "x", "node_modules/c": "x", "attachments/photo": "p", "swap": "file", "old": "renamed", ".github/ok": "ok",
	})
	r.wantPending(id,
		"refused .GIT/", "refused .git./", "refused .git/", "refused .git::$INDEX_ALLOCATION/", "refused .g\u200cit/", "refused GIT~1/", "refused README.md",
		"refused deep/.gIt", "refused full", "refused out/x", "refused src/b", "refused twin",
		"ready .github/ok", "ready Old", "ready Twin", "ready full/x", "ready old", "ready swap", "ready swap/inner",
		"optional attachments/photo", "ignored .env", "ignored node_modules/")
	same(r.rig, "how many were written", r.apply(id).Written, 7)
	same(r.rig, "and when they are named", r.apply(id, ".git", "deep/.gIt", ".env", "attachments/photo").Written, 1)
	for _, name := range []string{".env", "deep/.gIt"} {
		refuse(r.rig, api.Invalid, "is not written", api.FolderResolve, api.ResolveParams{Thread: id, Path: name, Keep: api.SideThread})
		refuse(r.rig, api.Invalid, "is not written", api.FolderDiff, api.FolderDiffParams{Thread: id, Path: name})
	}
	want := maps.Clone(before)
	maps.DeleteFunc(want, func(name, _ string) bool { return name == "swap/inner" || name == "Old" || name == "full/x" })
	maps.Copy(want, texts{".github/ok": "ok", "Twin": "1", "old": "renamed", "swap": "file", "attachments/photo": "p"})
	same(r.rig, "the disk", r.onDisk(), want)
	escaped, err := os.ReadDir(outside)
	r.must(err)
	same(r.rig, "what lies beyond the link", len(escaped), 0)
}

func TestFolderIsWrittenAtOnceBeforeTheNextStep(t *testing.T) {
	r := openFolderRig(t, texts{"app.js": "old", "theirs": "0"})
	id := r.linked(true)
	script := enginetest.Sequence(writing("app.js", "new").And("write", texts{"path": "theirs", "content": "agent"}).And("page_act", pressKey), enginetest.Say("Done."))
	r.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		r.put(texts{"theirs": "user"})
		return script(request)
	})
	same(r.rig, "the status", r.ask(id, "Go").Status, api.StatusIdle)
	same(r.rig, "the disk when the page reloads", r.onPage, []texts{{"app.js": "new", "theirs": "user"}})
	r.wantTold(`"theirs": It changed on disk too.`)

	r.edit(id, texts{"app.js": "saved in the editor"})
	r.eventually("a save between turns to be written", func() bool { return r.onDisk()["app.js"] == "saved in the editor" })
}

func TestTurnWaitsForAFolderThatCannotBeReached(t *testing.T) {
	r := openFolderRig(t, texts{"a": "0"})
	id := r.linked(true)
	r.folder.set(func() { r.folder.denied = true })
	held := r.ask(id, "Go")
	same(r.rig, "the thread", []any{held.Status, held.Cause, len(r.model.Requests())}, []any{api.StatusFailed, transcript.FailureFolder, 0})
	same(r.rig, "the problem", r.state(id).Problem.Kind, api.Forbidden)

	r.folder.set(func() { r.folder.denied, r.folder.before = false, func(string) error { return engine.ErrNoAccess } })
	r.model.SetScript(enginetest.Sequence(writing("a", "1").And("page_act", pressKey), enginetest.Say("Done.")))
	do(r.rig, api.TurnRetry, api.ResumeParams{Thread: id})
	same(r.rig, "the cause when a write is refused", r.rest(id).Cause, transcript.FailureFolder)
	same(r.rig, "the page's steps", len(r.onPage), 0)

	r.folder.set(func() { r.folder.before = nil })
	do(r.rig, api.TurnRetry, api.ResumeParams{Thread: id})
	same(r.rig, "the status", r.rest(id).Status, api.StatusIdle)
	same(r.rig, "the disk when the page reloads", r.onPage, []texts{{"a": "1"}})

	r.must(os.Rename(r.folder.dir, r.folder.dir+"-moved"))
	same(r.rig, "the cause when it is gone", r.ask(id, "More").Cause, transcript.FailureFolder)
	same(r.rig, "the workspace", r.inThread(id), texts{"a": "1"})
	do(r.rig, api.FolderUnlink, api.ThreadRef{Thread: id})
	refuse(r.rig, api.NotFound, "moved or deleted", api.FolderLinkTo, api.LinkParams{Thread: id, FolderLink: api.FolderLink{Folder: "one", Name: "project"}})
	r.model.SetScript(done)
	same(r.rig, "the status without it", r.ask(id, "More").Status, api.StatusIdle)
	r.wantTold("unlinked")
}

func TestFailedWriteIsReportedAndTriedAgain(t *testing.T) {
	r := openFolderRig(t, texts{"locked": "0"})
	id := r.linked(false)
	r.edit(id, texts{"locked": "1", "free": "1"})
	r.folder.before = func(name string) error { return map[string]error{"locked": errors.New("it is read-only")}[name] }
	result := r.apply(id)
	same(r.rig, "the apply", []any{result.Written, result.Left[0].Reason}, []any{1, "It could not be written: it is read-only"})
	same(r.rig, "what still waits", r.state(id).Changes, result.Left)
	r.folder.before = nil
	same(r.rig, "the next apply", r.apply(id).Written, 1)
}

func TestThreadsShareAFolderButNoCopyHasIt(t *testing.T) {
	r := openFolderRig(t, texts{"a": "0", "b": "0"})
	one, two := r.linked(false), r.linked(false)
	r.edit(one, texts{"a": "one", "b": "one"})
	r.edit(two, texts{"b": "two"})
	r.apply(one)
	r.ask(two, "Hello")
	same(r.rig, "the second workspace", r.inThread(two), texts{"a": "one", "b": "two"})
	r.wantPending(two, "conflict b")

	exported, _, err := r.export(one, api.FormatBundle)
	r.must(err)
	for _, copied := range []api.Thread{do(r.rig, api.ThreadsFork, api.ForkParams{Thread: one}), do(r.rig, api.ThreadsImport, r.upload(exported))} {
		refuse(r.rig, api.NotFound, "no linked folder", api.FolderApply, api.ApplyParams{Thread: copied.ID})
		do(r.rig, api.ThreadsPrune, api.PruneParams{Thread: copied.ID})
		r.wantSound(copied.ID)
	}
}

func TestRewindOffersToUndoWhatWasApplied(t *testing.T) {
	start := texts{"edited": "0", "dir/deleted": "0", "theirs": "0", "touched": "0", "overwritten": "0"}
	r := openFolderRig(t, start)
	id := r.linked(false)
	before := r.get(id).Head
	r.edit(id, texts{"edited": "1", "dir/deleted": "", "new/file": "1", "touched": "1", "overwritten": "1"})
	r.put(texts{"theirs": "user", "overwritten": "user"})
	r.ask(id, "Hello")
	r.apply(id)
	do(r.rig, api.FolderResolve, api.ResolveParams{Thread: id, Path: "overwritten", Keep: api.SideThread, Disk: r.state(id).Changes[0].Disk})
	r.edit(id, texts{"edited": "2"})
	r.apply(id)
	r.put(texts{"touched": "user"})
	after, applied := r.get(id).Head, r.onDisk()
	same(r.rig, "the offer before a rewind", r.state(id).Undo, []string{})

	do(r.rig, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: before})
	do(r.rig, api.ThreadsPrune, api.PruneParams{Thread: id})
	r.wantPending(id)
	same(r.rig, "the disk after the rewind", r.onDisk(), applied)
	same(r.rig, "the offer", r.state(id).Undo, []string{"dir/deleted", "edited", "new/file", "overwritten"})
	result := do(r.rig, api.FolderUndo, api.FolderUndoParams{Thread: id})
	same(r.rig, "the undo", []any{result.Written, result.Left[0].Path, r.get(id).Undo}, []any{4, "touched", after})
	same(r.rig, "the disk", r.onDisk(), texts{"edited": "0", "dir/deleted": "0", "theirs": "user", "touched": "user", "overwritten": "user"})
	same(r.rig, "the offer once taken", r.state(id).Undo, []string{})

	do(r.rig, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: after})
	r.ask(id, "Back again")
	r.wantPending(id, "ready dir/deleted", "ready edited", "ready new/file", "ready overwritten")
	r.apply(id)
	same(r.rig, "the disk once more", r.onDisk(), applied)
}

func TestRewindKeepsWhatWasMadeBeforeIt(t *testing.T) {
	for _, decline := range []bool{false, true} {
		t.Run(map[bool]string{false: "undone", true: "declined"}[decline], func(t *testing.T) {
			r := openFolderRig(t, texts{"a": "0"})
			id := r.linked(false)
			r.edit(id, texts{"a": "1"})
			first := r.get(id).Head
			r.apply(id)
			r.edit(id, texts{"a": "2"})
			r.apply(id)
			do(r.rig, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: first})
			do(r.rig, api.FolderUndo, api.FolderUndoParams{Thread: id, Decline: decline})
			r.ask(id, "Hello")
			want := texts{"a": map[bool]string{false: "1", true: "2"}[decline]}
			same(r.rig, "both sides", []texts{r.onDisk(), r.inThread(id)}, []texts{want, want})
			same(r.rig, "the offer", r.state(id).Undo, []string{})
			r.wantPending(id)
		})
	}
}

// The engine is killed before each step that an apply takes on disk. The workspace then changes again.
func TestApplyThatIsKilledIsFinishedByTheNext(t *testing.T) {
	const steps = 7
	for cut := range steps {
		t.Run(strings.Repeat("I", cut+1), func(t *testing.T) {
			start := texts{"edited": "0", "again": "0", "dir/deleted": "0"}
			r := openFolderRig(t, start)
			id := r.linked(false)
			before := r.get(id).Head
			r.edit(id, texts{"edited": "1", "again": "1", "dir/deleted": "", "new/file": "1"})
			taken := 0
			r.folder.before = func(string) error {
				if taken++; taken > cut {
					r.disk.Crash()
					return engine.ErrNoAccess
				}
				return nil
			}
			_, err := api.FolderApply.Call(r.Context(), r, api.ApplyParams{Thread: id})
			same(r.rig, "whether it was cut off", err != nil, cut < steps-1)
			r.disk.Crash()
			_ = r.Close()
			r.disk, r.folder.before = r.disk.Flushed(""), nil
			r.restart()

			r.edit(id, texts{"again": "2"})
			same(r.rig, "the conflicts", r.state(id).Conflicts, 0)
			r.ask(id, "Hello")
			same(r.rig, "what is left", r.apply(id).Left, []api.FolderChange{})
			onDisk := r.onDisk()
			delete(onDisk, "dir/")
			same(r.rig, "the disk", onDisk, texts{"edited": "1", "again": "2", "new/file": "1"})
			same(r.rig, "the writes, none twice", slices.DeleteFunc(slices.Sorted(slices.Values(r.folder.writes)), func(name string) bool { return name == "again" }),
				[]string{"edited", "new/file"})

			do(r.rig, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: before})
			do(r.rig, api.FolderUndo, api.FolderUndoParams{Thread: id})
			same(r.rig, "the disk after an undo", r.onDisk(), start)
		})
	}
}
