package engine_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func TestEditedMessageWaitsForTheChoiceToUndoOnDisk(t *testing.T) {
	r := openFolderRig(t, texts{"a": "0"})
	id := r.linked(true)
	r.model.SetScript(enginetest.Sequence(writing("a", "1"), enginetest.Say("Done."), enginetest.Say("Done again.")))
	r.ask(id, "Go")
	first := do(r.rig, api.MessagesList, api.MessagesParams{Thread: id}).Messages[0]
	do(r.rig, api.TurnEdit, api.EditParams{SendParams: api.SendParams{Thread: id, Text: "No, wait"}, Message: first.ID})
	same(r.rig, "the cause", r.rest(id).Cause, transcript.FailureApplied)
	do(r.rig, api.FolderUndo, api.FolderUndoParams{Thread: id})
	do(r.rig, api.TurnRetry, api.ResumeParams{Thread: id})
	same(r.rig, "the status", r.rest(id).Status, api.StatusIdle)
	same(r.rig, "both sides", []texts{r.onDisk(), r.inThread(id)}, []texts{{"a": "0"}, {"a": "0"}})
}

func TestFolderKeepsWhatIsIgnoredFromTheModel(t *testing.T) {
	r := openFolderRig(t, texts{".gitignore": ".env\n", ".env": "secret", "sub/.env": "secret"})
	id := r.linked(true)
	r.model.SetScript(enginetest.Sequence(writing(".gitignore", "dist\n.env\n"), writing("sub/.gitignore", "!.env"), writing(".gitignore", "dist\n"),
		enginetest.Say("Done."), enginetest.Say("Done.")))
	r.ask(id, "Go")
	r.wantTold("the user must apply")
	r.ask(id, "Again")
	same(r.rig, "the workspace", r.inThread(id), texts{".gitignore": "dist\n", "sub/.gitignore": "!.env"})
	same(r.rig, "the rules on disk", r.onDisk()[".gitignore"], "dist\n.env\n")
	same(r.rig, "what the user can apply", r.apply(id).Written, 2)
}

func TestFolderIsNotReadAgainAfterARestart(t *testing.T) {
	content := texts{}
	for at := range 40 {
		content[fmt.Sprint(at)] = "old"
	}
	r := openFolderRig(t, content)
	id := r.linked(false)
	r.must(r.Close())
	r.put(texts{"7": "new"})
	r.folder.reads = nil
	r.restart()
	r.ask(id, "Hello")
	same(r.rig, "what was read", r.folder.reads, []string{"7"})
	same(r.rig, "the file", r.inThread(id)["7"], "new")
}

func TestStopEndsATurnThatWaitsForItsFolder(t *testing.T) {
	r := openFolderRig(t, texts{"a": "0"})
	id := r.linked(false)
	r.put(texts{"a": "1"})
	r.folder.set(func() {
		do(r.rig, api.TurnSend, api.SendParams{Thread: id, Text: "Go"})
		same(r.rig, "the activity", r.get(id).Activity.Kind, api.ActivityFolder)
		same(r.rig, "the status", do(r.rig, api.TurnStop, api.ThreadRef{Thread: id}).Status, api.StatusStopped)
		do(r.rig, api.TurnContinue, api.ResumeParams{Thread: id})
	})
	same(r.rig, "the turn", []any{r.rest(id).Status, len(r.model.Requests())}, []any{api.StatusIdle, 1})
	r.wantTold(`rely on them: "a".`)
}

func TestBundleCannotClaimAFolder(t *testing.T) {
	r := openFolderRig(t, texts{"a": "0"})
	exported, _, err := r.export(r.linked(false), api.FormatBundle)
	r.must(err)
	objects, lines := unpack(t, exported)
	claiming := bytes.Replace(lines, []byte(`"title":`), []byte(`"folder":{"folder":"one","name":"project","atOnce":true,"id":"x"},"title":`), 1)
	same(r.rig, "whether the claim was made", len(claiming) > len(lines), true)
	same(r.rig, "the link", do(r.rig, api.ThreadsImport, r.upload(r.pack(objects, claiming, false))).Folder, api.FolderLink{})
}

func TestFolderPastTheLimitsIsRefusedUnread(t *testing.T) {
	r := openFolderRig(t, texts{"small": "0", "grows": "0"})
	id := r.linked(false)
	r.must(os.Truncate(r.folder.at("grows"), api.MaxFileBytes+1))
	r.ask(id, "Hello")
	same(r.rig, "the workspace, with no stale copy", r.inThread(id), texts{"small": "0"})
	same(r.rig, "what is left out", r.state(id).Unread, []api.UnreadFile{{Path: "grows", Reason: "It is larger than 64 MiB on disk."}})

	for at := range api.MaxWorkspaceBytes / api.MaxFileBytes {
		r.put(texts{fmt.Sprint(at): ""})
		r.must(os.Truncate(r.folder.at(fmt.Sprint(at)), api.MaxFileBytes))
	}
	r.folder.set(func() { r.folder.reads = nil })
	refuse(r.rig, api.Limit, `The folder "project" cannot be read in: it holds more than`, api.FolderRefresh, api.ThreadRef{Thread: id})
	same(r.rig, "what was read", len(r.folder.reads), 0)
}
