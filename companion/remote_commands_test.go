package companion_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// wire is the way to a host that runs commands. It delivers every call of the runner twice, and can be cut.
type wire struct {
	*httptest.Server
	host atomic.Pointer[url.URL]
	// cutAt names the method from whose answer on nothing gets through.
	cutAt atomic.Pointer[string]
	cut   atomic.Bool
	// sent counts the bytes of runner.put.
	sent atomic.Int64
}

func wireTo(h *host) *wire {
	w := new(wire)
	w.host.Store(must(url.Parse(h.url)))
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(w.host.Load()) }, ErrorLog: log.New(io.Discard, "", 0)}
	w.Server = httptest.NewServer(http.HandlerFunc(func(to http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pass := func(to http.ResponseWriter) {
			if w.cut.Load() {
				panic(http.ErrAbortHandler)
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(to, r)
		}
		method := path.Base(r.URL.Path)
		if strings.HasPrefix(method, "runner.") && method != api.RunnerPoll.Name {
			pass(httptest.NewRecorder())
		}
		if at := w.cutAt.Load(); at != nil && *at == method {
			w.cut.Store(true)
		}
		if method == api.RunnerPut.Name {
			w.sent.Add(int64(len(body)))
		}
		pass(to)
	}))
	h.t.Cleanup(func() {
		w.cut.Store(true)
		w.CloseClientConnections()
		w.Close()
	})
	return w
}

// sender starts an engine in the browser's place, with a token that can only run commands.
func (w *wire) sender(t *testing.T, dir string, runner client) client {
	c := serveOn(t, dir).client()
	call(c, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: w.URL}, Token: runner.token})
	return c
}

func (c client) remoteShell() shell {
	s := c.shell()
	if got := call(c, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Commands: api.CommandsOnHost}).Commands; got != api.CommandsOnHost {
		c.t.Fatalf("the commands run %q", got)
	}
	return s
}

// sending is a session whose new threads send their commands to the host.
type sending struct{ *listener }

func (s sending) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	result, err := s.listener.Call(ctx, method, params)
	if method == api.ThreadsCreate.Name && err == nil {
		var thread api.Thread
		must(0, json.Unmarshal(result, &thread))
		_, err = api.ThreadsUpdate.Call(ctx, s.listener, api.UpdateParams{Thread: thread.ID, Commands: api.CommandsOnHost})
	}
	return result, err
}

// The sender's own sandbox keeps its loose limits, so the suite's bad commands show where they ran.
func TestCommandsSentToAHostTwice(t *testing.T) {
	t.Parallel()
	needPrograms(t)
	full := sandboxed(t, t.TempDir())
	call(full, api.SandboxSet, tightLimits)
	w, runner := wireTo(full.host), full.runner()
	dir, kill := t.TempDir(), func() {}
	enginetest.Commands(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			kill()
			c := w.sender(t, dir, runner)
			kill = c.kill
			return sending{c.listen("")}
		},
	})
}

func TestAHostIsSentOnlyWhatItLacks(t *testing.T) {
	t.Parallel()
	needPrograms(t)
	full := sandboxed(t, t.TempDir())
	w := wireTo(full.host)
	s := w.sender(t, t.TempDir(), full.runner()).remoteShell()
	var large strings.Builder
	for large.Len() < 3<<19 {
		large.WriteString(rand.Text())
	}
	s.write("large", large.String())
	s.write("twin", large.String())
	before := call(s.client, api.ThreadsGet, s.ref()).Head
	wantParts(t, s.bash("cmp large twin && rev large >made; rm large twin"), "Changed large, made, twin.")
	if sent := w.sent.Swap(0); sent < int64(large.Len()) || sent > 3*int64(large.Len())/2 || len(s.read("made")) < large.Len() {
		t.Errorf("%d bytes were sent for two files of the same %d", sent, large.Len())
	}

	// The job holds the copy, so the next command gets a new one.
	job := s.job(devServer)
	call(s.client, api.FilesRename, api.RenameParams{Thread: s.id, Path: "made", To: "moved"})
	wantParts(t, s.bash("ls; "+fetchFrom("8000")), "moved", "from the job")
	wantRefusal(s.client, api.Conflict, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Commands: api.CommandsHere}, "End that first")
	s.forwards(job, call(s.client, api.JobsForward, api.ForwardParams{JobRef: api.JobRef{Thread: s.id, Job: job.ID}, Port: 8000}).Forward.URL)
	call(s.client, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: before})
	if got := s.bash("cmp large twin; ls"); got != "large\ntwin\n" || w.sent.Load() > 0 {
		t.Errorf("after a rewind it has %q, and was sent %d bytes", got, w.sent.Load())
	}
	if forked := call(s.client, api.ThreadsFork, api.ForkParams{Thread: s.id}); forked.Commands != "" {
		t.Error("a fork sends its commands to the host")
	}

	call(full, api.SandboxSet, api.SandboxChange{Network: new(true)})
	s.bash("true")
	wantParts(t, s.described(), "The network is open")
	s.remoteShell().staysInStep(2)
}

func TestACutConnectionIsUnknown(t *testing.T) {
	t.Parallel()
	full := sandboxed(t, t.TempDir())
	w := wireTo(full.host)
	s := w.sender(t, t.TempDir(), full.runner()).remoteShell()
	mend := func() {
		w.cutAt.Store(nil)
		w.cut.Store(false)
	}
	const counting = "echo >>/tmp/runs; echo changed >a"
	s.write("a", "old")
	for _, method := range []string{api.RunnerOpen.Name, api.RunnerUpdate.Name} {
		w.cutAt.Store(&method)
		wantParts(t, s.bash(counting), "error:", "It did not start")
		mend()
	}
	for _, method := range []string{api.RunnerChanges.Name, api.RunnerPoll.Name, api.RunnerStart.Name} {
		w.cutAt.Store(&method)
		s.begin(map[string]any{"command": counting})
		wantParts(t, s.rest(api.StatusInterrupted).Reason, "was cut", "unknown")
		mend()
		call(s.client, api.TurnContinue, api.ResumeParams{Thread: s.id})
		s.rest(api.StatusIdle)
		if wantParts(t, s.result(), "unknown:", "not repeated"); s.read("a") != "old" {
			t.Errorf("cut at %s, the workspace has changed", method)
		}
	}
	if got := s.bash("until [ $(wc -l </tmp/runs) -ge 3 ]; do :; done; wc -l </tmp/runs; cat a"); got != "3\nold" {
		t.Errorf("the runs and the file are %q", got)
	}

	s.job("echo up; sleep 600")
	full.kill()
	w.host.Store(must(url.Parse(serveOn(t, full.dir).url)))
	soon(t, "the job to be lost", func() bool { return call(s.client, api.JobsList, s.ref()).Jobs[0].Status == api.JobLost })
	wantParts(t, call(s.client, api.JobsList, s.ref()).Jobs[0].Account, "was cut")
	wantParts(t, s.bash("cat a"), "old")

	call(s.client, api.HostsDisconnect, api.Empty{})
	wantParts(t, s.bash("cat a"), "error:", "No host is connected")
	call(s.client, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Commands: api.CommandsHere})
	wantRefusal(s.client, api.Unavailable, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Commands: api.CommandsOnHost}, "No host")
	wantParts(t, s.bash("cat a"), "old")
}
