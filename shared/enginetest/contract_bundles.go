package enginetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"bobbin/shared/api"
)

var bundleChecks = []func(*trial){
	bundleKeepsLinesFilesAndSettings,
	bundleKeepsAnUnknownOutcome,
	bundleOfARunningTurnRunsNothing,
	bundleHoldsNoKey,
	bundleNeedsNoConnection,
	badBundleLeavesNothing,
	transcriptKeepsTextAsText,
	downloadIsReadInOrder,
}

// download reads a whole export, and returns it with its file name.
func (s subject) download(format api.ExportFormat) (content []byte, name string) {
	s.t.Helper()
	return s.fetch(do(s.t, api.ThreadsExport, api.ExportParams{Thread: s.id, Format: format}))
}

func (s subject) fetch(started api.Download) (content []byte, name string) {
	s.t.Helper()
	defer do(s.t, api.TransfersClose, api.TransferRef{Transfer: started.Transfer})
	var whole bytes.Buffer
	warning, err := api.CopyDownload(s.t.Context(), s.t, started.Transfer, &whole)
	s.t.must(err)
	same(s.t, "the warning", warning, "")
	return whole.Bytes(), started.Name
}

func (t *trial) upload(content []byte) (transfer string) {
	t.Helper()
	upload := api.Uploader{Send: func(part api.TransferWrite) (api.Upload, error) { return api.TransfersWrite.Call(t.Context(), t, part) }}
	_, err := upload.Write(content)
	t.must(errors.Join(err, upload.Flush()))
	return upload.Transfer
}

// throughBundle exports the thread, and returns the one that importing the bundle makes.
func (s subject) throughBundle() subject {
	s.t.Helper()
	content, _ := s.download(api.FormatBundle)
	imported := do(s.t, api.ThreadsImport, api.ImportParams{Transfer: s.t.upload(content)})
	if imported.ID == s.id {
		s.t.Fatal("the import has the id of its source")
	}
	s.id = imported.ID
	s.wantSound()
	return s
}

func (s subject) wantSound() {
	s.t.Helper()
	same(s.t, "the check", do(s.t, api.StorageCheck, api.CheckParams{Thread: s.id}), api.CheckReport{Threads: 1, Findings: []api.Finding{}})
}

// wantSameState compares all that threads.get tells of two threads, but for what makes them two.
func (s subject) wantSameState(source subject) {
	s.t.Helper()
	got, want := s.get(), source.get()
	got.ID, got.Updated = want.ID, want.Updated
	same(s.t, "the thread", got, want)
}

func bundleKeepsLinesFilesAndSettings(t *trial) {
	s, messages := twoTurns(t)
	word := uniqueWord()
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Title: new("Crème / 東京 " + word), Pinned: new(true), ContextTokens: new(int64(50_000))})
	large := s.write("large.bin", string(noise(300_000)))
	undo := do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[3].Revision}).Undo
	_, name := s.download("")
	same(t, "the file's name", name, "bobbin-Crème-東京-"+word+".bobbin")

	imported := s.throughBundle()
	imported.wantSameState(s)
	same(t, "the messages", imported.messages(), messages[:4])
	imported.wantFiles(firstFiles...)
	same(t, "the lines", do(t, api.ThreadsLines, imported.ref()), do(t, api.ThreadsLines, s.ref()))
	same(t, "the hits", imported.hits("First"), []string{"First."})

	do(t, api.ThreadsDelete, s.ref())
	do(t, api.ThreadsRewind, api.RewindParams{Thread: imported.id, Revision: undo})
	same(t, "the messages of the other line", imported.messages(), messages)
	same(t, "the large file", digestOf(do(t, api.FilesRead, api.ReadParams{Thread: imported.id, Path: large.Path}).Data), large.Digest)
	s.wantRequests(4)
	imported.ask("Third.")
	wantAppendOnly(t, s.model.Requests())
}

func bundleKeepsAnUnknownOutcome(t *trial) {
	s, unknown := interrupt(t, api.KindChat, Say("Whole."))
	t.resendUnknown()
	imported := s.throughBundle()
	imported.wantSameState(s)
	same(t, "the messages", imported.messages(), s.messages())
	s.wantRequests(1)
	do(t, api.TurnRetry, api.ResumeParams{Thread: imported.id, Attempt: unknown.Attempt})
	imported.settle(api.StatusIdle)
	same(t, "the request sent again", string(s.wantRequests(2).Body), string(s.model.Requests()[0].Body))
	s.settle(api.StatusInterrupted)
}

func bundleOfARunningTurnRunsNothing(t *trial) {
	t.resendUnknown()
	gate := NewGate()
	s := t.thread(callWrite("a.txt", "a"), heldAt(gate, Say("Held.")), Say("Both."))
	s.sendUntil("One.", gate)
	running := s.send("Two.")

	imported := s.throughBundle()
	// A write takes the thread over, which is when a crashed one would go on by itself.
	imported.write("b.txt", "b")
	held := imported.settle(api.StatusInterrupted)
	same(t, "the unknown attempt", *held.Unknown, api.UnknownStep{Attempt: running.Activity.Attempt})
	same(t, "the queue", held.Queue[0].Text, "Two.")
	s.wantRequests(2)

	do(t, api.TurnContinue, imported.resume())
	imported.settle(api.StatusIdle)
	told := s.wantRequests(3).Messages
	t.wantText(told[len(told)-2].Text+told[len(told)-1].Text, "Two.", `saved "b.txt"`)
	imported.wantFiles("a.txt", "a", "b.txt", "b")
	same(t, "the source's attempt", s.get().Activity.Attempt, running.Activity.Attempt)
	do(t, api.TurnStop, s.ref())
}

func bundleHoldsNoKey(t *trial) {
	s, connection := keyedThread(t)
	s.model.SetScript(Sequence(Say("Your key is " + s.model.Key + ".")))
	s.ask("Repeat my key.")
	content, _ := s.download(api.FormatBundle)
	records := t.unpack(content)
	t.wantText(records, "Your key is ")
	t.wantNoText(records, s.model.Key)
	t.wantNoText(records, connection.BaseURL)
}

func bundleNeedsNoConnection(t *trial) {
	s, _ := twoTurns(t)
	lost := s.get().Connection
	do(t, api.ConnectionsDelete, api.ConnectionRef{Connection: lost})
	imported := s.throughBundle()
	imported.wantLine(bothTurns...)
	imported.send("Third.")
	t.wantText(imported.settle(api.StatusFailed).Reason, lost)
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: imported.id, Connection: t.connect(api.KindOllama, s.model).ID})
	do(t, api.TurnRetry, imported.resume())
	imported.settle(api.StatusIdle)
	imported.wantLine(slices.Concat(bothTurns, []string{"user: Third.", "assistant: Third."})...)
}

func badBundleLeavesNothing(t *trial) {
	s, _ := twoTurns(t)
	whole, _ := s.download(api.FormatBundle)
	markdown, _ := s.download(api.FormatMarkdown)
	altered := bytes.Clone(whole)
	altered[len(altered)/2] ^= 1
	stored := func() (ids []string) {
		for _, used := range do(t, api.StorageUsage, api.Empty{}).Threads {
			ids = append(ids, used.Thread)
		}
		return slices.Sorted(slices.Values(ids))
	}
	before := stored()
	for _, test := range []struct {
		content []byte
		kind    api.ErrorKind
		says    string
	}{
		{nil, api.Invalid, "empty"},
		{markdown, api.Invalid, "not a bundle"},
		{whole[:len(whole)/2], api.Corrupt, "cut short"},
		{append(bytes.Clone(whole), '\n'), api.Corrupt, "added at its end"},
		{altered, api.Corrupt, "altered"},
		{t.repack(whole, "Second.", strings.Repeat("x", api.MaxPromptBytes+1)), api.Limit, "4 MiB"},
		{t.repack(whole, `"role":"tool"`, `"role":"user"`), api.Corrupt, "role"},
	} {
		params := api.ImportParams{Transfer: t.upload(test.content)}
		refuse(t, test.kind, api.ThreadsImport, params, test.says)
		refuse(t, api.NotFound, api.ThreadsImport, params, "transfer")
	}
	same(t, "the stored threads", stored(), before)
}

func transcriptKeepsTextAsText(t *trial) {
	const markup = "```\n# Injected\n![](http://a.test/leak) <script>"
	s := t.thread(callWrite("a.txt", "a"), Say(markup), Say("Left behind."))
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Title: new("<b>Plan</b> [x](y)")})
	kept := s.ask("Grüße.").Head
	s.ask("Rewound.")
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: kept})

	content, name := s.download(api.FormatMarkdown)
	same(t, "the file's name", name, "bobbin-b-Plan-b-x-y.md")
	text := string(content)
	arguments, _ := json.Marshal(object{"path": "a.txt", "content": "a"})
	for _, part := range []string{
		`# \<b\>Plan\</b\> \[x\](y)` + "\n", "## User", "Grüße.", "## Assistant (" + ModelName + ")",
		"Call of write:", string(arguments), "Result of write (ok):", "\n````text\n" + markup + "\n````\n",
	} {
		t.wantText(text, part)
		_, text, _ = strings.Cut(text, part)
	}
	same(t, "what follows the current line", text, "")
}

func downloadIsReadInOrder(t *trial) {
	s := t.thread()
	s.write("large.bin", string(noise(1_200_000)))
	refuse(t, api.Invalid, api.ThreadsExport, api.ExportParams{Thread: s.id, Format: "pdf"}, "pdf")
	refuse(t, api.NotFound, api.ThreadsExport, api.ExportParams{Thread: "absent"}, "absent")
	id := do(t, api.ThreadsExport, api.ExportParams{Thread: s.id}).Transfer
	first := do(t, api.TransfersRead, api.TransferRead{Transfer: id})
	s.write("later.txt", "not in the bundle")
	same(t, "a range asked for again", digestOf(do(t, api.TransfersRead, api.TransferRead{Transfer: id}).Data), digestOf(first.Data))
	refuse(t, api.Invalid, api.TransfersRead, api.TransferRead{Transfer: id, Offset: 1}, "in order")
	refuse(t, api.Invalid, api.TransfersWrite, api.TransferWrite{Transfer: id, Data: []byte("x")}, "download")
	refuse(t, api.Invalid, api.ThreadsImport, api.ImportParams{Transfer: id}, "download")
	rest := do(t, api.TransfersRead, api.TransferRead{Transfer: id, Offset: int64(len(first.Data))})
	same(t, "done", []bool{first.Done, rest.Done}, []bool{false, true})
	do(t, api.TransfersClose, api.TransferRef{Transfer: id})
	refuse(t, api.NotFound, api.TransfersRead, api.TransferRead{Transfer: id})

	imported := do(t, api.ThreadsImport, api.ImportParams{Transfer: t.upload(append(first.Data, rest.Data...))})
	same(t, "the number of files", len(do(t, api.FilesList, api.FilesParams{Thread: imported.ID}).Files), 1)
}
