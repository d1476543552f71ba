//go:build unix

package companion_test

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/companion/internal/serve"
	"bobbin/shared/api"
)

// withoutBubblewrap leaves only a few programs on the PATH of the hosts that start from now on.
func withoutBubblewrap(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"bash", "sleep"} {
		must(0, os.Symlink(must(exec.LookPath(name)), filepath.Join(bin, name)))
	}
	t.Setenv("PATH", bin)
}

func (s shell) answer(allow bool) {
	s.t.Helper()
	call(s.client, api.TurnAnswer, api.AnswerParams{Thread: s.id, Question: s.rest(api.StatusWaiting).Question.ID, Allow: allow})
}

func TestWithNoSandboxEachCommandIsAQuestion(t *testing.T) {
	withoutBubblewrap(t)
	t.Setenv("BOBBIN_TEST_SECRET", "secret")
	s := serveOn(t, t.TempDir()).client().shell()
	wantParts(t, s.run("sandbox"), "There is no sandbox, because", "asks before each command")
	if slices.Contains(call(s.client, api.MetaGet, api.Empty{}).Capabilities, "sandbox") {
		t.Error("it claims a sandbox")
	}
	consent := url.Values{"redirect_uri": {"https://" + serve.ExtensionID + ".chromiumapp.org/"}, "code_challenge_method": {"S256"}, "code_challenge": {strings.Repeat("a", 43)}}
	wantParts(t, string(s.want(http.StatusOK, http.MethodGet, "/connect?"+consent.Encode(), "").body), "has no sandbox")
	s.asksBeforeEach()

	word := rand.Text()
	s.begin(map[string]any{"command": "(exec -a " + word + " sleep 600) & echo up; wait", "background": true})
	s.answer(true)
	if _, err := os.Stat("/proc/self"); err == nil {
		soon(t, "the job", func() bool { return lives(word) })
		s.kill()
		soon(t, "its end with the host", func() bool { return !lives(word) })
	}
}

func (s shell) asksBeforeEach() {
	t, marker := s.t, filepath.Join(s.t.TempDir(), "ran")
	command := "echo ran$BOBBIN_TEST_SECRET >>'" + marker + "'; echo saved >a; exit 3"
	s.begin(map[string]any{"command": command})
	question := s.rest(api.StatusWaiting).Question
	if wantParts(t, question.Text, "no sandbox"); question.Detail != command || question.Always != nil {
		t.Errorf("the question is %+v", question)
	}
	wantParts(t, s.described(), "with no sandbox")
	s.answer(false)
	s.rest(api.StatusIdle)
	if _, err := os.Stat(marker); err == nil || !strings.HasPrefix(s.result(), "denied:") {
		t.Errorf("a declined command gave %q", s.result())
	}
	for range 2 {
		s.begin(map[string]any{"command": command})
		s.answer(true)
		s.rest(api.StatusIdle)
	}
	if wantParts(t, s.result(), "Exit code 3"); string(must(os.ReadFile(marker))) != "ran\nran\n" || s.read("a") != "saved\n" {
		t.Errorf("two allowed commands left %q", must(os.ReadFile(marker)))
	}
}

func TestAHostWithNoSandboxHasItsDeviceAsk(t *testing.T) {
	withoutBubblewrap(t)
	runner := serveOn(t, t.TempDir()).client("--runner")
	wantRefusal(runner, api.Forbidden, api.RunnerStart, api.LeaseStart{LeaseRef: runner.lease(api.LeaseParams{Workspace: "w", Attempt: "a"}), Command: "true"}, "asked first")
	wireTo(runner.host).sender(t, t.TempDir(), runner).remoteShell().asksBeforeEach()
}
