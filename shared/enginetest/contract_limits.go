package enginetest

import (
	"fmt"
	"strings"

	"bobbin/shared/api"
)

// The limits that take gigabytes or a million revisions to reach are tested in the core alone.
var limitChecks = []func(*trial){
	namesAndPathsAreBounded,
	largestPromptIsKept,
	largestFileIsKept,
	oversizeReplyIsRefused,
	callsOfAReplyAreBounded,
	transfersAreBounded,
}

func namesAndPathsAreBounded(t *trial) {
	s, name, path := t.thread(Say("Hi.")), strings.Repeat("é", api.MaxNameBytes/2), strings.Repeat("p", api.MaxPathBytes)
	refuse(t, api.Limit, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Title: new(name + "x")}, "title", "512")
	refuse(t, api.Limit, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Model: name + "x"}, "model", "512")
	refuse(t, api.Limit, api.ThreadsFork, api.ForkParams{Thread: s.id, Title: name + "x"}, "title", "512")
	refuse(t, api.Limit, api.TurnSend, api.SendParams{Thread: s.id, Text: "Hi.", RequestID: name + "x"}, "requestId", "512")
	refuse(t, api.Limit, api.ThreadsSearch, api.SearchParams{Query: name + "x"}, "512")
	refuse(t, api.Invalid, api.FilesWrite, api.WriteParams{Thread: s.id, Path: path + "x", Data: new([]byte("x"))}, "1024")
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Title: &name})
	s.write(path, "x")
	imported := s.throughBundle()
	same(t, "the title", imported.get().Title, name)
	imported.wantFiles(path, "x")
}

func largestPromptIsKept(t *trial) {
	s, prompt := t.thread(), strings.Repeat("x", api.MaxPromptBytes)
	s.send(prompt)
	s.settle(api.StatusFailed) // No window holds it.
	imported := s.throughBundle()
	same(t, "the message is whole", imported.messages()[0].Text() == prompt, true)
	do(t, api.ThreadsDelete, s.ref())
	do(t, api.ThreadsDelete, imported.ref())
}

func largestFileIsKept(t *trial) {
	s, content := t.thread(), make([]byte, api.MaxFileBytes)
	write := api.WriteParams{Thread: s.id, Path: "large.bin", Transfer: t.upload(content), IfDigest: new("")}
	same(t, "the file", do(t, api.FilesWrite, write), api.FileInfo{Path: write.Path, Size: api.MaxFileBytes, Digest: digestOf(content)})
	same(t, "its end", do(t, api.FilesRead, api.ReadParams{Thread: s.id, Path: write.Path, Offset: api.MaxFileBytes - 1}).Data, []byte{0})
	do(t, api.ThreadsDelete, s.ref())
}

func oversizeReplyIsRefused(t *trial) {
	piece := strings.Repeat("x", api.MaxStepBytes/2+1)
	s := t.thread(callWrite("a.txt", piece).And("write", object{"path": "b.txt", "content": piece}))
	s.send("Go.")
	t.wantText(s.settle(api.StatusFailed).Reason, "32 MiB")
	s.wantFiles()
}

func callsOfAReplyAreBounded(t *trial) {
	var reply Reply
	for number := range api.MaxCalls + 1 {
		reply.Calls = append(reply.Calls, callWrite(fmt.Sprint(number), "x").Calls...)
	}
	s := t.thread(reply)
	s.send("Go.")
	t.wantText(s.settle(api.StatusFailed).Reason, "1024")
	s.wantFiles()
}

func transfersAreBounded(t *trial) {
	refuse(t, api.Limit, api.TransfersWrite, api.TransferWrite{Data: make([]byte, api.MaxRangeBytes+1)}, "4 MiB")
	refuse(t, api.Invalid, api.TransfersWrite, api.TransferWrite{Offset: 1, Data: []byte("x")}, "gap")

	// Downloads that were read to their end make way, for a client that never closes one.
	s := t.thread()
	for range api.MaxTransfers + 1 {
		do(t, api.TransfersRead, api.TransferRead{Transfer: do(t, api.ThreadsExport, api.ExportParams{Thread: s.id, Format: api.FormatMarkdown}).Transfer})
	}
	for range api.MaxTransfers {
		defer do(t, api.TransfersClose, api.TransferRef{Transfer: t.upload(nil)})
	}
	refuse(t, api.Limit, api.TransfersWrite, api.TransferWrite{Data: []byte("x")}, "transfers.close")
	refuse(t, api.Limit, api.ThreadsExport, api.ExportParams{Thread: s.id}, "transfers.close")
}
