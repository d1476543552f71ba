package companion_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
)

var copySteps = flag.Int("copy-steps", 20, "how many random steps the tests of reused copies take")

// listing prints a copy's files as entries does a workspace's.
const listing = `echo; echo LIST; find . -mindepth 1 -type d -empty -printf '%P/\n' -o -type l -printf '%P@\n' -o -type f -printf '%P ' \
	\( -perm -u+x -printf '* ' -o -true \) -exec sh -c 'sha256sum <"$1" | cut -c-64' - {} \; | LC_ALL=C sort; echo END`

func (s shell) entries() string {
	var lines []string
	for _, file := range call(s.client, api.FilesList, api.FilesParams{Thread: s.id}).Files {
		mark := map[api.FileKind]string{api.FileLink: "@", api.FileFolder: "/"}[file.Kind]
		if mark == "" {
			mark = map[bool]string{false: " ", true: " * "}[file.Executable] + file.Digest
		}
		lines = append(lines, file.Path+mark+"\n")
	}
	slices.Sort(lines)
	return "\nLIST\n" + strings.Join(lines, "") + "END\n"
}

// staysInStep has commands, saves and rewinds change a few names at random. Each command must find
// the workspace's files, and leave there what it saw last.
func (s shell) staysInStep(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 8))
	path := func() string {
		return []string{"a", "b", "é"}[random.IntN(3)] + []string{"", "", "/a", "/b", "/a/c"}[random.IntN(5)]
	}
	operations := []string{
		"echo %[3]d >%[1]s", "echo %[3]d >>%[1]s", "mkdir -p %[1]s", "rm -r %[1]s", "mv -T %[1]s %[2]s", "cp -rT %[1]s %[2]s", "ln -sT nowhere%[3]d/x %[1]s",
		"ln -T %[1]s %[2]s", "chmod +x %[1]s", "ln -T %[1]s twin && echo %[3]d >>twin; rm -f twin", "test -f %[1]s && cp -p %[1]s /tmp/was && echo %[3]d >%[1]s && touch -r /tmp/was %[1]s",
		"rm -r %[1]s; mkdir -p %[1]s/c", "test -d %[1]s && chmod 500 %[1]s && trap 'chmod 0 .' EXIT",
	}
	var heads []int64
	for step := range *copySteps {
		switch heads = append(heads, call(s.client, api.ThreadsGet, s.ref()).Head); random.IntN(8) {
		case 0:
			call(s.client, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: heads[random.IntN(len(heads))]})
		case 1, 2:
			// The path may be a folder's, or lie below a file.
			_, _ = api.FilesWrite.Call(s.t.Context(), s, api.WriteParams{Thread: s.id, Path: path(), Data: new(fmt.Append(nil, step))})
		case 3:
			_, _ = api.FilesDelete.Call(s.t.Context(), s, api.DeleteParams{Thread: s.id, Path: path()})
		}
		var script strings.Builder
		for range random.IntN(4) {
			fmt.Fprintf(&script, operations[random.IntN(len(operations))]+"%.0[1]s%.0[2]s; : %[3]d; ", path(), path(), 100+random.IntN(900))
		}
		before := s.entries()
		got := s.bash(listing + "; {\n" + script.String() + " :\n} 2>/dev/null; " + listing)
		if after := s.entries(); !strings.HasSuffix(got+"\n", before+after) && !strings.HasSuffix(got, before+after) {
			s.t.Fatalf("step %d, %s gives\n%s\nwant\n%s", step, &script, got, before+after)
		}
	}
}

func TestAReusedCopyStaysInStep(t *testing.T) {
	t.Parallel()
	s := sandboxed(t, t.TempDir()).shell()
	s.staysInStep(1)

	s = s.shell()
	s.write("kept", "kept")
	inode := func() string { return s.bash("stat -c '%i %z' kept") }
	first := inode()
	s.write("other", "new")
	wantParts(t, s.bash(`mkfifo pipe; echo x >hidden; chmod 0 hidden; echo y >$'e\xcc\x81'; mkdir $'a\nb'; touch $'a\nb/c'`),
		"error:", "cannot hold pipes", "control character", "Not saved: ")
	if got := s.bash("ls; stat -c %a hidden"); got != "hidden\nkept\nother\né\n0\n" || s.read("hidden") != "x\n" || inode() != first {
		t.Errorf("the copy has %q, or kept was written again", got)
	}
	job := s.job("echo up; sleep 600")
	if call(s.client, api.JobsStop, api.JobRef{Thread: s.id, Job: job.ID}); inode() == first {
		t.Error("the copy of a job that was stopped is used again")
	}
	s.write("kept", "later")
	call(s.client, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: 2})
	call(s.client, api.ThreadsPrune, api.PruneParams{Thread: s.id, ForgetLines: true})
	if got := s.bash("ls; cat kept"); got != "kept\nkept" {
		t.Errorf("once its version is pruned, the copy has %q", got)
	}
}
