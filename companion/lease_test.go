package companion_test

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bobbin/shared/api"
)

func (c client) lease(params api.LeaseParams) api.LeaseRef {
	c.t.Helper()
	return api.LeaseRef{Lease: call(c, api.RunnerOpen, params).Lease}
}

// runLeased gives the output of a command.
func (c client) runLeased(ref api.LeaseRef, command string) (output string) {
	c.t.Helper()
	call(c, api.RunnerStart, api.LeaseStart{LeaseRef: ref, Command: command})
	for {
		for _, news := range call(c, api.RunnerPoll, api.PollParams{Leases: []api.LeaseOffset{{LeaseRef: ref, Offset: int64(len(output))}}}).Leases {
			if output += string(news.Data); news.Exit != nil || news.Lost {
				return output
			}
		}
	}
}

func TestAnAttemptActsOnceAndAnOlderEpochNotAtAll(t *testing.T) {
	t.Parallel()
	c := sandboxed(t, t.TempDir()).runner()
	first := api.LeaseParams{Workspace: "w", Attempt: "first", Epoch: 2}
	ref := c.lease(first)
	const counting = "echo >>/tmp/runs; wc -l </tmp/runs"
	call(c, api.RunnerStart, api.LeaseStart{LeaseRef: ref, Command: counting})
	if got := c.runLeased(ref, counting); got != "1\n" {
		t.Errorf("a start and its double gave %q", got)
	}
	call(c, api.RunnerStart, api.LeaseStart{LeaseRef: ref, Command: counting})
	call(c, api.RunnerClose, api.LeaseClose{LeaseRef: ref})
	next := c.lease(api.LeaseParams{Workspace: "w", Attempt: "next", Epoch: 2})
	if got := c.runLeased(next, counting); got != "2\n" {
		t.Errorf("the next command counts %q runs", got)
	}
	call(c, api.RunnerClose, api.LeaseClose{LeaseRef: ref})
	wantRefusal(c, api.NotFound, api.RunnerStart, api.LeaseStart{LeaseRef: ref, Command: counting}, "no such lease")
	wantRefusal(c, api.Conflict, api.RunnerOpen, first, "started before")

	c.kill()
	c.host = serveOn(t, c.dir)
	wantRefusal(c, api.Conflict, api.RunnerOpen, first, "started before")
	wantRefusal(c, api.Conflict, api.RunnerOpen, api.LeaseParams{Workspace: "w", Attempt: "older", Epoch: 1}, "newer owner")

	word := rand.Text()
	running, waiting := c.lease(api.LeaseParams{Workspace: "w", Attempt: "running", Epoch: 2}), c.lease(api.LeaseParams{Workspace: "w", Attempt: "waiting", Epoch: 2})
	call(c, api.RunnerStart, api.LeaseStart{LeaseRef: running, Command: "exec -a " + word + " sleep 600"})
	soon(t, "the command", func() bool { return lives(word) })
	wantRefusal(c, api.Conflict, api.RunnerChanges, api.LeaseStep{LeaseRef: running, Step: 1}, "is running")
	if c.lease(api.LeaseParams{Workspace: "w", Attempt: "newer", Epoch: 3}); lives(word) {
		t.Error("the older epoch's command still runs")
	}
	wantRefusal(c, api.NotFound, api.RunnerStart, api.LeaseStart{LeaseRef: waiting, Command: counting}, "no such lease")
}

func TestALeaseReachesNothingOfAnyoneElses(t *testing.T) {
	t.Parallel()
	s := sandboxed(t, t.TempDir()).shell()
	one, other := s.runner(), s.runner()
	s.bash("echo >/tmp/hosts-own")
	params := api.LeaseParams{Workspace: s.id, Attempt: "a"}
	ref, theirs := one.lease(params), other.lease(params)
	step := int64(0)
	update := func(ref api.LeaseRef, entries ...api.LeaseEntry) api.LeaseUpdate {
		step++
		return api.LeaseUpdate{LeaseStep: api.LeaseStep{LeaseRef: ref, Step: step}, Entries: entries}
	}
	sent := func(path string, kind api.EntryKind, content string) api.LeaseEntry {
		entry := api.LeaseEntry{Path: []byte(path), Kind: kind, Permissions: 0o644, Size: int64(len(content)), Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
		call(one, api.RunnerPut, api.LeasePut{LeaseRef: ref, Pieces: []api.Piece{{Digest: entry.Digest, Size: entry.Size, Data: []byte(content)}}})
		return entry
	}

	planted, secret := plant(t)
	file := sent("out/planted", api.EntryFile, "private")
	late := update(ref, api.LeaseEntry{Path: []byte("out"), Kind: api.EntryGone})
	call(one, api.RunnerUpdate, update(ref, sent("out", api.EntryLink, filepath.Dir(planted)), api.LeaseEntry{Path: file.Path, Kind: api.EntryGone}, file))
	wantRefusal(one, api.Conflict, api.RunnerUpdate, late, "later step")
	for _, path := range []string{"../escape", planted, "out/../../escape", "", "a\x00b"} {
		wantRefusal(one, api.Invalid, api.RunnerUpdate, update(ref, sent(path, api.EntryFile, "x")), "could not be copied")
	}
	forged := api.Piece{Digest: fmt.Sprintf("%064d", 0), Size: 1, Data: []byte("x")}
	wantRefusal(one, api.Corrupt, api.RunnerPut, api.LeasePut{LeaseRef: ref, Pieces: []api.Piece{forged}}, "digest")
	if got := one.runLeased(ref, "cat out/planted; ls /tmp; echo >/tmp/ones-own"); got != "private" || string(must(os.ReadFile(planted))) != secret {
		t.Errorf("the command gave %q, or the planted file has changed", got)
	}

	wantRefusal(other, api.NotFound, api.RunnerRead, api.LeaseRead{LeaseRef: ref, Digest: file.Digest}, "no such lease")
	wantRefusal(other, api.NotFound, api.RunnerRead, api.LeaseRead{LeaseRef: theirs, Digest: file.Digest}, "no content")
	if lacking := call(other, api.RunnerUpdate, update(theirs, file)); len(lacking.Digests) != 1 {
		t.Error("one device's content is another's")
	}
	if got := other.runLeased(theirs, "ls . /tmp"); got != ".:\n\n/tmp:\n" {
		t.Errorf("another device sees %q", got)
	}
}
