package companion_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"bobbin/shared/api"
)

// plant writes a file outside any workspace, and returns its path and its text.
func plant(t *testing.T) (path, secret string) {
	path, secret = filepath.Join(t.TempDir(), "planted"), rand.Text()
	must(0, os.WriteFile(path, []byte(secret), 0o644))
	return path, secret
}

// listening is a server of the test's own, with a command that asks it for its page.
func listening(t *testing.T) (fetch string, reached *atomic.Bool) {
	reached = new(atomic.Bool)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Store(true)
		fmt.Fprint(w, "from outside")
	}))
	t.Cleanup(server.Close)
	return fetchFrom(server.URL[strings.LastIndex(server.URL, ":")+1:]), reached
}

func fetchFrom(port string) string {
	return `exec 7<>/dev/tcp/127.0.0.1/` + port + ` && printf 'GET / HTTP/1.0\r\n\r\n' >&7 && cat <&7`
}

func TestACommandReachesNothingOutside(t *testing.T) {
	planted, secret := plant(t)
	t.Setenv("BOBBIN_TEST_SECRET", secret)
	s := sandboxed(t, t.TempDir()).shell()
	key := "sk-" + rand.Text()
	call(s.client, api.KeysPut, api.KeyParams{Connection: call(s.client, api.ThreadsGet, s.ref()).Connection, Key: key})
	keys := filepath.Join(s.dir, "keys.json")
	wantParts(t, string(must(os.ReadFile(keys))), key)

	got := s.bash(fmt.Sprintf(`cat %q %q ../keys.json ../../../../keys.json /proc/1/root%[1]q; env; cat /proc/[0-9]*/environ; echo >%[1]q`, planted, keys))
	wantParts(t, got, planted+": No such file", keys+": No such file", "HOME=/home/bobbin")
	if strings.Contains(got, secret) || strings.Contains(got, key) || string(must(os.ReadFile(planted))) != secret {
		t.Errorf("a secret got in, or the file was changed: %s", got)
	}
	if got := s.bash(`ls -A / /home /home/bobbin /var | tr '\n' ' '; ls /proc/self/fd | tr '\n' ' '; grep CapEff /proc/self/status`); strings.Contains(got, " run ") || strings.Contains(got, " root ") {
		t.Errorf("it sees %s", got)
	} else {
		wantParts(t, got, "/home: bobbin  /home/bobbin: .bashrc  /var: tmp 0 1 2 3 CapEff:\t0000000000000000")
	}

	fetch, reached := listening(t)
	if wantParts(t, s.bash(fetch), "error:", "Connection refused"); reached.Load() {
		t.Error("it reached the test's listener")
	}
	wantParts(t, s.described(), "There is no network")
}

func TestTheHostFollowsNoLinkOut(t *testing.T) {
	t.Parallel()
	planted, secret := plant(t)
	outside := filepath.Dir(planted)
	s := sandboxed(t, t.TempDir()).shell()
	for _, path := range []string{"file", "folder/planted", "folder/other"} {
		s.write(path, "inside")
	}
	before := call(s.client, api.ThreadsGet, s.ref()).Head
	links := fmt.Sprintf(`rm -r file folder; ln -s %q file; ln -s %q folder; ln -s ../../../../keys.json keys`, planted, outside)
	wantInside := func(when string) {
		t.Helper()
		call(s.client, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: before})
		if got := s.bash("cat file folder/*; ls"); got != "insideinsideinsidefile\nfolder\n" {
			t.Errorf("%s, a rewind gives %q", when, got)
		}
		if left := must(os.ReadDir(outside)); len(left) != 1 || string(must(os.ReadFile(planted))) != secret {
			t.Errorf("%s, the folder outside has %v", when, left)
		}
	}

	wantParts(t, s.bash(links), "outside the workspace: file, folder, keys")
	for _, path := range []string{"file", "folder/planted", "keys"} {
		wantRefusal(s.client, api.Invalid, api.FilesRead, api.ReadParams{Thread: s.id, Path: path}, "outside")
		wantRefusal(s.client, api.Invalid, api.FilesWrite, api.WriteParams{Thread: s.id, Path: path, Data: new([]byte("x"))}, "outside")
	}
	if tar := s.want(http.StatusOK, http.MethodGet, "/v1/threads/"+s.id+"/tar", "").body; strings.Contains(string(tar), secret) {
		t.Error("the workspace has the planted file's text")
	}
	wantInside("after a command's links")

	// A terminal's processes live on while its files are kept in step.
	source := call(s.client, api.TerminalOpen, api.TerminalParams{Thread: s.id, Columns: 80, Rows: 24}).Source
	typed := func(line string) {
		call(s.client, api.TerminalType, api.TerminalWrite{Thread: s.id, Data: []byte(line + "\r")})
	}
	typed(fmt.Sprintf(`(for n in {1..150}; do rm -rf folder; ln -s %q folder; rm folder; mkdir folder; done 2>/dev/null; echo o$((1+1))) &`, outside))
	for round := range 20 {
		_, _ = api.FilesWrite.Call(t.Context(), s, api.WriteParams{Thread: s.id, Path: "folder/planted", Data: new(fmt.Append(nil, round))})
		_, _ = api.TerminalType.Call(t.Context(), s, api.TerminalWrite{Thread: s.id, Data: []byte("\r")})
	}
	soon(t, "the end of the loop", func() bool {
		read := call(s.client, api.OutputRead, api.OutputParams{Thread: s.id, Source: source})
		return !read.Running || strings.Contains(string(read.Data), "o2")
	})
	call(s.client, api.TerminalClose, s.ref())
	if tar := s.want(http.StatusOK, http.MethodGet, "/v1/threads/"+s.id+"/tar", "").body; strings.Contains(string(tar), secret) {
		t.Error("a terminal brought in the planted file's text")
	}
	wantInside("after a terminal's links")
}

// lives reports whether any process of this computer has a word as its name.
func lives(word string) bool {
	for _, line := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if text, _ := os.ReadFile(line); strings.HasPrefix(string(text), word) {
			return true
		}
	}
	return false
}

func TestNothingOutlivesAStopOrTheHost(t *testing.T) {
	t.Parallel()
	s, word := sandboxed(t, t.TempDir()).shell(), rand.Text()
	hiding := `trap '' TERM HUP; (setsid bash -c 'exec -a ` + word + ` sleep 600' &); echo up; sleep 600`
	job := s.job(hiding)
	soon(t, "the daemon", func() bool { return lives(word) })
	if call(s.client, api.JobsStop, api.JobRef{Thread: s.id, Job: job.ID}); lives(word) {
		t.Error("a process outlived its job")
	}
	s.running(hiding)
	soon(t, "the daemon", func() bool { return lives(word) })
	s.kill()
	soon(t, "the daemon's end", func() bool { return !lives(word) })

	s.client = serveOn(t, s.dir).client()
	soon(t, "the old copies to go", func() bool { return len(must(filepath.Glob(s.dir+"/commands/*"))) == 0 })
	call(s.client, api.TurnContinue, api.ResumeParams{Thread: s.id})
	s.rest(api.StatusIdle)
	s.bash("mkdir -p /tmp/a/b; chmod 0 /tmp/a")
	call(s.client, api.ThreadsDelete, s.ref())
	soon(t, "the thread's files to go", func() bool { return len(must(filepath.Glob(s.dir+"/commands/*/*"))) == 0 })
}

func TestGrants(t *testing.T) {
	t.Parallel()
	s := sandboxed(t, t.TempDir()).shell()
	tools := must(filepath.EvalSymlinks(t.TempDir())) + "/my tools"
	must(0, os.MkdirAll(tools+"/bin", 0o755))
	must(0, os.WriteFile(tools+"/bin/greet", []byte("#!/bin/sh\necho granted"), 0o755))
	wantParts(t, s.bash("greet"), "not found")

	wantParts(t, s.run("sandbox", "grant", tools+"/"), "folder", tools)
	wantParts(t, s.bash(fmt.Sprintf("greet; touch %q/x", tools)), "granted", "Read-only file system")
	wantParts(t, s.described(), tools)
	for folder, cause := range map[string]string{
		"/": "cannot be granted", "~": "home folder", s.dir + "/store": "keys are there", filepath.Dir(s.dir): "keys are there",
		"/proc/self": "has its own", "bin": "whole path", "": "whole path", tools + "/none": "no such folder",
	} {
		wantRefusal(s.client, api.Invalid, api.SandboxSet, api.SandboxChange{Network: new(true), Grant: []string{folder}}, cause)
	}
	wantRefusal(s.client, api.Invalid, api.SandboxSet, api.SandboxChange{MemoryMiB: new(0)}, "from 64")

	// A granted folder that becomes a link is not followed.
	planted, _ := plant(t)
	must(0, os.RemoveAll(tools))
	must(0, os.Symlink(filepath.Dir(planted), tools))
	wantParts(t, s.bash(fmt.Sprintf("cat %q/planted", tools)), "No such file")
	if left := call(s.client, api.SandboxSet, api.SandboxChange{Revoke: []string{" " + tools + "\n"}}); len(left.Folders) > 0 || left.Network {
		t.Errorf("the grants are %+v", left)
	}

	fetch, _ := listening(t)
	s.run("sandbox", "network", "on")
	wantParts(t, s.bash(fetch), "from outside")
	wantParts(t, s.described(), "The network is open")
	s.run("sandbox", "network", "off")
	wantParts(t, s.bash(fetch), "Connection refused")
}

// devServer listens on the port 8000. Perl comes with git.
const devServer = `perl -MIO::Socket::INET -e '$|=1; $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8000", Listen => 5) or die; print "up\n";
	while ($c = $s->accept) { while (<$c>) { last if /^\r$/ } print $c "HTTP/1.0 200 OK\r\n\r\nfrom the job"; close $c }'`

func get(t *testing.T, url string) (string, error) {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	return string(page), err
}

func TestAJobsPortIsForwarded(t *testing.T) {
	t.Parallel()
	needPrograms(t)
	s := sandboxed(t, t.TempDir()).shell()
	job := s.job(devServer)
	wantParts(t, s.bash(fetchFrom("8000")), "from the job")
	wantParts(t, s.shell().bash(fetchFrom("8000")), "Connection refused")
	s.forwards(job, s.run("sandbox", "forward", "8000", s.id))
}

// forwards checks the URL of a devServer, and then stops that.
func (s shell) forwards(job api.Job, url string) {
	t, ref := s.t, api.JobRef{Thread: s.id, Job: job.ID}
	if !strings.HasPrefix(url, "http://127.") || strings.HasPrefix(url, "http://127.0.") {
		t.Fatalf("the URL %q is not on a loopback address of its own", url)
	}
	wantParts(t, must(get(t, url)), "from the job")
	if listed := call(s.client, api.JobsList, s.ref()).Jobs[0].Forward; listed == nil || *listed != (api.Forward{Port: 8000, URL: url}) {
		t.Errorf("the job lists %+v", listed)
	}
	wantRefusal(s.client, api.Invalid, api.JobsForward, api.ForwardParams{JobRef: ref, Port: 65536}, "no port")
	again := call(s.client, api.JobsForward, api.ForwardParams{JobRef: ref, Port: 8000}).Forward.URL
	wantParts(t, must(get(t, again)), "from the job")
	call(s.client, api.JobsStop, ref)
	for _, closed := range []string{url, again} {
		if page, err := get(t, closed); err == nil {
			t.Errorf("%s still gives %q", closed, page)
		}
	}
	wantRefusal(s.client, api.Conflict, api.JobsForward, api.ForwardParams{JobRef: ref, Port: 8000}, "not running")
}
