package enginetest

import (
	"cmp"
	"slices"

	"bobbin/shared/api"
)

var storageChecks = []func(*trial){
	usageCountsEachThread,
	pruneKeepsEveryLine,
	pruneCanForgetLines,
	pruneWaitsForTheTurn,
	pruneEndsAnExport,
	forkCopiesOneLineExactly,
	forkKeepsAnUnknownOutcome,
}

func (s subject) usage() int64 {
	s.t.Helper()
	for _, used := range do(s.t, api.StorageUsage, api.Empty{}).Threads {
		if used.Thread == s.id {
			return used.Bytes
		}
	}
	s.t.Fatal("storage.usage does not list the thread")
	return 0
}

const megabyte = 1 << 20

func usageCountsEachThread(t *trial) {
	large, small := t.thread(), t.thread()
	large.write("a.bin", string(noise(megabyte)))
	once := large.usage()
	large.write("copy.bin", string(noise(megabyte)))
	if twice := large.usage(); once < megabyte || twice > once+megabyte/4 || small.usage() > megabyte/2 {
		t.Fatalf("a megabyte takes %d bytes, with its copy %d, and an empty thread %d", once, twice, small.usage())
	}
	usage := do(t, api.StorageUsage, api.Empty{})
	same(t, "largest first", slices.IsSortedFunc(usage.Threads, func(a, b api.ThreadUsage) int { return cmp.Compare(b.Bytes, a.Bytes) }), true)
	for _, used := range usage.Threads {
		usage.Bytes -= used.Bytes
	}
	same(t, "the total also counts the host store", usage.Bytes > 0, true)
	refuse(t, api.NotFound, api.StorageCheck, api.CheckParams{Thread: "absent"}, "absent")
}

// leftLine plays two turns and writes a megabyte, and then rewinds to the end of the first turn.
func leftLine(t *trial) (s subject, left int64) {
	t.Helper()
	s, messages := twoTurns(t)
	s.write("left.bin", string(noise(megabyte)))
	return s, do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[3].Revision}).Undo
}

func pruneKeepsEveryLine(t *trial) {
	s, left := leftLine(t)
	before := s.get()
	do(t, api.ThreadsPrune, api.PruneParams{Thread: s.id})
	same(t, "the thread, with its undo", s.get(), before)
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: left})
	s.wantLine(bothTurns...)
	same(t, "the file", digestOf(do(t, api.FilesRead, api.ReadParams{Thread: s.id, Path: "left.bin"}).Data), digestOf(noise(megabyte)))
	s.wantSound()
}

func pruneCanForgetLines(t *trial) {
	s, left := leftLine(t)
	before, messages := s.usage(), s.messages()
	freed := do(t, api.ThreadsPrune, api.PruneParams{Thread: s.id, ForgetLines: true}).Freed
	if after := s.usage(); freed != before-after || after > megabyte/4 {
		t.Fatalf("pruning says that it freed %d bytes, and took the thread from %d to %d", freed, before, after)
	}
	same(t, "the undo", s.get().Undo, 0)
	same(t, "the lines", do(t, api.ThreadsLines, s.ref()).Lines, []api.Line{})
	refuse(t, api.NotFound, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: left})
	same(t, "the messages", s.messages(), messages)
	s.wantFiles(firstFiles...)
	s.wantSound()

	// The current line keeps its past, and can be left and found again like any other.
	head := do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[0].Revision}).Undo
	s.wantFiles("mine.bin", "\x00\xff")
	do(t, api.ThreadsPrune, api.PruneParams{Thread: s.id})
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: head})
	if s.ask("Other.").Head <= left {
		t.Fatal("a forgotten revision's number was given out again")
	}
	s.throughBundle().wantLine(slices.Concat(firstTurn, []string{"user: Other.", "assistant: Other."})...)
}

func pruneWaitsForTheTurn(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, Say("Done.")))
	s.sendUntil("Go.", gate)
	refuse(t, api.Conflict, api.ThreadsPrune, api.PruneParams{Thread: s.id, ForgetLines: true}, "running")
	s.wantSound()
	gate.Open()
	s.settle(api.StatusIdle)
}

func pruneEndsAnExport(t *trial) {
	s := t.thread()
	start := s.get().Head
	s.write("left.bin", string(noise(api.MaxRangeBytes)))
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: start})
	read := api.TransferRead{Transfer: do(t, api.ThreadsExport, api.ExportParams{Thread: s.id}).Transfer}
	do(t, api.ThreadsPrune, api.PruneParams{Thread: s.id, ForgetLines: true})
	for {
		part, err := api.TransfersRead.Call(t.Context(), t, read)
		if read.Offset += int64(len(part.Data)); err != nil || part.Done {
			t.wantError("a read after the prune", err, api.Conflict, "freed")
			break
		}
	}
	do(t, api.TransfersClose, api.TransferRef{Transfer: read.Transfer})
	same(t, "the thread's problem", s.get().Problem, nil)
}

func forkCopiesOneLineExactly(t *trial) {
	s, left := leftLine(t)
	before, lines := s.get(), do(t, api.ThreadsLines, s.ref())
	refuse(t, api.NotFound, api.ThreadsFork, api.ForkParams{Thread: s.id, Revision: left + 1}, "revision")
	refuse(t, api.NotFound, api.ThreadsFork, api.ForkParams{Thread: s.id, Revision: -1}, "revision")

	short, long := s, s
	short.id = do(t, api.ThreadsFork, api.ForkParams{Thread: s.id}).ID
	long.id = do(t, api.ThreadsFork, api.ForkParams{Thread: s.id, Revision: left}).ID
	same(t, "the messages", short.messages(), s.messages())
	same(t, "the fork's other lines", do(t, api.ThreadsLines, short.ref()).Lines, []api.Line{})
	if size := short.usage(); size > megabyte/2 {
		t.Fatalf("a fork without the other line's megabyte takes %d bytes", size)
	}
	long.wantFiles("a.txt", "two", "b/c.txt", "new", "left.bin", string(noise(megabyte)), "mine.bin", "\x00\xff")
	do(t, api.ThreadsRewind, api.RewindParams{Thread: long.id, Revision: before.Head})
	long.wantFiles(firstFiles...)
	short.wantSound()
	long.wantSound()

	same(t, "the source", s.get(), before)
	same(t, "the source's lines", do(t, api.ThreadsLines, s.ref()), lines)
	s.wantRequests(4)
}

func forkKeepsAnUnknownOutcome(t *trial) {
	s, unknown := interrupt(t, api.KindChat, Say("Whole."))
	fork := s.fork()
	same(t, "the unknown attempt", *fork.settle(api.StatusInterrupted).Unknown, unknown)
	do(t, api.TurnRetry, fork.resume())
	fork.settle(api.StatusIdle)
	s.settle(api.StatusInterrupted)
}
