package enginetest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var bashChecks = []func(*trial){
	listingSkipsNothing, resultHasOutputAndExitCode, exitWaitsBrieflyForWhatIsLeft, changesComeBackAsOneRevision, everyToolWorksOnTheWorkspace, gitSeesAnEditOfTheSameSize,
	threadsSeeNothingOfEachOther, commandHasNoPrivilegeAndNoNetwork, timeoutEndsChildrenAndKeepsChangesAside, stopKeepsChangesAside,
}

// randomValues is random values from several sources.
type randomValues []string

func (first randomValues) differsAfterAKill(t *trial) (subject, func(*trial, subject)) {
	return t.shell(), func(t *trial, s subject) {
		for i, again := range s.firstRandomValues() {
			if again == first[i] {
				t.Errorf("two runners gave the same random value, %s", again)
			}
		}
	}
}

// firstRandomValues also checks the clock.
func (s subject) firstRandomValues() randomValues {
	s.t.Helper()
	before := time.Now().Unix()
	fields := strings.Fields(s.bash(`echo $EPOCHSECONDS $RANDOM$RANDOM$RANDOM; od -An -N16 -tx8 /dev/urandom`))
	same(s.t, "the number of values", len(fields), 4)
	if now, _ := strconv.ParseInt(fields[0], 10, 64); now < before-1 || now > time.Now().Unix()+1 {
		s.t.Fatalf("the command's clock says %d, at %d", now, before)
	}
	return fields[1:]
}

func listingSkipsNothing(t *trial) {
	t.wantText(t.shell().bash("for n in {1..60}; do : >$n; done; set -- *; echo $#"), "55 more.]\n60")
}

func exitWaitsBrieflyForWhatIsLeft(t *trial) {
	s := t.shell()
	t.wantText(s.bash("mkfifo /tmp/never; read </tmp/never & echo late > >(read line; read -t 0.2 <> <(:); echo $line >a)"), "Exit code 0. What it left running was ended")
	s.wantFiles("a", "late\n")
}

func resultHasOutputAndExitCode(t *trial) {
	s := t.shell()
	same(t, "the result", s.bash(`echo "é $PWD"; echo two >/dev/stderr; cat`), "é /workspace\ntwo\n")
	same(t, "the result", s.bash("echo partly >a; echo why; exit 3"), "error: [Exit code 3. Changed a.]\nwhy")
	s.wantFiles("a", "partly\n")
	same(t, "the result", s.bash("wc -c <<'E'\n"+strings.Repeat("x", 100_000)+"\nE"), "100001\n")
	t.wantText(s.call("bash", object{"command": "true", "timeout": 60_000}), "error:", "in seconds")
	t.wantText(s.bash("seq 20000"), "1\n2\n", "outputs/bash.txt", "19999\n20000")
	same(t, "the result", s.bash("wc -l <outputs/bash.txt"), "20000\n")
}

func changesComeBackAsOneRevision(t *trial) {
	s := t.shell()
	for _, path := range []string{"dir/deep/a", "dir/b", "gone/c", "kept", "run"} {
		s.write(path, "echo "+path+"\n")
	}
	t.wantText(s.bash(`set -e; mv dir moved; rm gone/c; mkdir -p new/empty; chmod +x run; ln -s moved/b link; ln kept twin; echo more >>twin`), "Changed")
	s.wantEntries("gone/", "kept", "link@", "moved/b", "moved/deep/a", "new/empty/", "run*", "twin")
	s.wantFile("link", "echo dir/b\n")
	s.wantFile("kept", "echo kept\nmore\n")
	same(t, "the result", s.bash("./run; readlink link; ls new moved/deep"), "run\nmoved/b\nmoved/deep:\na\n\nnew:\nempty\n")
	s.throughBundle().wantEntries("gone/", "kept", "link@", "moved/b", "moved/deep/a", "new/empty/", "run*", "twin")

	first := s.messages()[slices.IndexFunc(s.messages(), func(m transcript.Message) bool { return m.Role == transcript.RoleTool })]
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: first.Revision, Before: true})
	s.wantEntries("dir/b", "dir/deep/a", "gone/c", "kept", "run")
}

func everyToolWorksOnTheWorkspace(t *trial) {
	s := t.shell()
	s.write("in/a.csv", "x,1\ny,2\n")
	result := s.bash(`set -eo pipefail
		awk -F, '{s+=$2} END {print s}' in/a.csv; grep -c , in/a.csv; find . -name '*.csv'
		sed s/x/z/ in/a.csv >b.csv; diff -u in/a.csv b.csv >d.patch || true; patch -s in/a.csv d.patch; cmp in/a.csv b.csv
		tar czf t.tgz in; zip -qr z.zip in; rm -r in; tar xf t.tgz; unzip -p z.zip | head -1
		sqlite3 d.db 'pragma journal_mode=wal' 'create table t(k, v)' '.import --csv in/a.csv t'
		sqlite3 -json d.db 'select * from t' | jq -c 'map(.k)'`)
	t.wantText(result, "]\n3\n2\n./in/a.csv\nz,1\nwal\n[\"z\",\"y\"]")
	s.wantEntries("b.csv", "d.db", "d.patch", "in/a.csv", "t.tgz", "z.zip")
}

func gitSeesAnEditOfTheSameSize(t *trial) {
	s := t.shell()
	s.write("a", "one\n")
	t.wantNoText(s.bash("git init -q && git add a && git commit -qm first"), "error:")
	t.wantNoText(s.bash("git status --short"), " M a")
	s.write("a", "two\n")
	t.wantText(s.bash("git status --short"), " M a")
}

func threadsSeeNothingOfEachOther(t *trial) {
	one, other, word := t.shell(), t.shell(), uniqueWord()
	one.write(word, word)
	one.running(fmt.Sprintf(`for d in /tmp /var/tmp /dev/shm ~; do echo %s >$d/%[1]s; done; echo up; exec -a %[1]s sleep 600`, word))
	// The pattern must not be in this command's own line.
	found := other.bash(fmt.Sprintf(`ls -a . .. /tmp /var/tmp/ /dev/shm/ ~/ /run/* /mnt/* /proc/*/cwd/ 2>&1; cat /proc/[0-9]*/cmdline | grep -ac %s[%s]`, word[:12], word[12:]))
	t.wantNoText(found, word)
	t.wantText(found, "/tmp:", "\n0")
	same(t, "the first thread", one.get().Status, api.StatusRunning)
	do(t, api.TurnStop, one.ref())
	same(t, "its own temporary file", one.bash("cat /tmp/"+word), word+"\n")
}

func commandHasNoPrivilegeAndNoNetwork(t *trial) {
	result := t.shell().bash(`[ $UID != 0 ] && echo plain; touch /usr/x /x; grep -c : /proc/net/dev`)
	t.wantText(result, "plain", "'/usr/x': Read-only", "'/x': Read-only", "\n1\n")
}

func timeoutEndsChildrenAndKeepsChangesAside(t *trial) {
	s := t.shell()
	// The runner is warm, and no program starts before the change, so that a slow one makes it in time.
	s.bash("printf old >a")
	result := s.call("bash", object{"command": "echo new >a; echo begun; set -m; (exec -a orphan sleep 600) & sleep 600", "timeout": 3})
	aside := s.awaitAside()
	t.wantText(result, "error:", "3 seconds", fmt.Sprintf("kept aside as %d", aside.ID), "begun")
	s.wantFiles("a", "old")
	t.wantText(s.bash("cat /proc/[0-9]*/cmdline | grep -ac 'orpha[n]'"), "\n0")

	copied := s.throughBundle()
	same(t, "what a bundle keeps aside", copied.awaitAside().Paths, []string{"a"})
	t.wantText(s.call("jobs", object{"do": "apply", "id": aside.ID}), "Changed a.")
	s.wantFiles("a", "new\n")
	t.wantText(s.call("jobs", object{"do": "apply", "id": aside.ID}), "error:", "applied or discarded")
	do(t, api.AsidesDiscard, api.AsideRef{Thread: copied.id, Aside: aside.ID})
	copied.wantFiles("a", "old")
	copied.wantSound()
	s.wantSound()
}

func stopKeepsChangesAside(t *trial) {
	s := t.shell()
	s.running("echo mine >a; echo up; sleep 600")
	s.write("a", "newer")
	do(t, api.TurnStop, s.ref())
	t.wantText(s.lastResult(), "stopped:", "changed no file", "up")
	aside := api.AsideRef{Thread: s.id, Aside: s.awaitAside().ID}
	s.wantFiles("a", "newer")
	same(t, "the lines", do(t, api.ThreadsLines, s.ref()).Lines, []api.Line{})

	do(t, api.ThreadsPrune, api.PruneParams{Thread: s.id, ForgetLines: true})
	refuse(t, api.Conflict, api.AsidesApply, api.ApplyAsideParams{AsideRef: aside}, "newer changes to a")
	do(t, api.AsidesApply, api.ApplyAsideParams{AsideRef: aside, Overwrite: true})
	same(t, "the result", s.bash("cat a"), "mine\n")
	s.wantTold("were not made, but are kept aside", "The user applied")
}

func commandIsUnknownAfterAKill(t *trial) (subject, func(*trial, subject)) {
	s := t.shell()
	s.write("a", "old")
	s.running("echo new >a; echo new >b; echo up; sleep 600")
	return s, func(t *trial, s subject) {
		same(t, "the unknown step", s.settle(api.StatusInterrupted).Unknown.Tool, "bash")
		s.wantFiles("a", "old")
		do(t, api.TurnContinue, s.resume())
		s.settle(api.StatusIdle)
		t.wantText(s.lastResult(), "unknown:", "workspace is as it was", "not repeated")
		s.wantFiles("a", "old")
		s.wantRequests(2)
	}
}
