package cli_test

import (
	"bufio"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// project is a user's folder, and a store whose default model is scripted.
type project struct {
	*testing.T
	dir, folder string
	model       *enginetest.Model
	env         []string
}

func newProject(t *testing.T, files map[string]string, replies ...enginetest.Reply) *project {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("These tests use links, signals and a pseudo-terminal.")
	}
	p := &project{T: t, dir: t.TempDir(), folder: t.TempDir(), model: enginetest.NewModel(enginetest.Sequence(replies...))}
	for name, content := range files {
		p.put(name, content)
	}
	succeed(t, p.dir, "connection", "add", "test", "--url", modelserver.Serve(t, p.model)+"/v1/", "--model", enginetest.ModelName)
	return p
}

func (p *project) put(name, content string) {
	must(p.T, os.MkdirAll(filepath.Dir(filepath.Join(p.folder, name)), 0o755))
	must(p.T, os.WriteFile(filepath.Join(p.folder, name), []byte(content), 0o644))
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := command(p.T, p.dir, args...)
	cmd.Dir, cmd.Env = p.folder, append(cmd.Environ(), p.env...)
	return cmd
}

func (p *project) want(code int, args ...string) outcome {
	p.Helper()
	result := finish(p.T, p.command(args...), "")
	if result.code != code {
		p.Fatalf("bobbin %q = %+v, want the exit code %d", args, result, code)
	}
	return result
}

// has checks every regular file of the folder.
func (p *project) has(want map[string]string) {
	p.Helper()
	got := map[string]string{}
	must(p.T, fs.WalkDir(os.DirFS(p.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(filepath.Join(p.folder, name)); entry.Type().IsRegular() {
			got[name] = string(content)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		p.Fatalf("the folder has %q, want %q", got, want)
	}
}

func (p *project) shows(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func writing(pathsAndContents ...string) (reply enginetest.Reply) {
	for at := 0; at < len(pathsAndContents); at += 2 {
		reply = reply.And("write", map[string]string{"path": pathsAndContents[at], "content": pathsAndContents[at+1]})
	}
	return reply
}

var editing = enginetest.Call("edit", map[string]string{"path": "a.txt", "old": "old", "new": "new"})

func TestRunShowsItsChangesAndAppliesThemWhenTold(t *testing.T) {
	before, after := map[string]string{"a.txt": "old\n"}, map[string]string{"a.txt": "new\n", "src/b.txt": "b"}
	p := newProject(t, before, editing, writing("src/b.txt", "b"), enginetest.Say("All ", "done."), enginetest.Say("Still here."))
	must(t, os.Chmod(filepath.Join(p.folder, "a.txt"), 0o775))

	ran := p.want(3, "run", "Change", "it")
	if want := "All done.\n--- a/a.txt\n+++ b/a.txt\n@@ -1,1 +1,1 @@\n-old\n+new\n--- /dev/null\n+++ b/src/b.txt\n@@ -0,0 +1,1 @@\n+b\n\\ No newline at end of file\n"; ran.stdout != want {
		t.Errorf("it printed\n%s", ran.stdout)
	}
	p.shows(ran.stderr, "• edit a.txt\n• write src/b.txt\n", "bobbin apply")
	p.has(before)
	p.shows(p.want(0, "diff").stdout, "+new\n")
	p.shows(p.want(0, "files", "--json").stdout, `"executable":true`)
	p.want(0, "apply", "--yes")
	p.has(after)
	if info, err := os.Stat(filepath.Join(p.folder, "a.txt")); err != nil || info.Mode() != 0o775 {
		t.Errorf("the file became %v, %v", info, err)
	}

	id := strings.Fields(p.want(0, "threads").stdout)[0]
	p.shows(p.want(0, "continue", id[:5], "More").stdout, "Still here.")
	p.shows(p.want(0, "threads", "show").stdout, "Change it\n• edit a.txt", "More\n")
	p.shows(p.want(0, "threads", "search", "still").stdout, id)
	p.shows(p.want(0, "__complete", "rewind", "").stdout, id+"\tChange it")
	p.want(0, "rewind")
	_, undo, _ := strings.Cut(p.want(3, "rewind").stderr, "To undo there too: `bobbin ")
	p.has(after)
	p.want(0, strings.Fields(strings.Trim(undo, "`\n"))...)
	p.has(before)
	if got := p.want(0, "files", ".", "a.txt").stdout; got != "old\n" {
		t.Errorf("after the rewind, the thread has %q", got)
	}
}

func TestRunRefusesGitLinksAndNamesThatDifferInCase(t *testing.T) {
	before := map[string]string{".git/config": "mine", "Notes.txt": "mine"}
	p := newProject(t, before,
		writing(".git/hooks/pre-commit", "x", "sub/.GIT/config", "x", "out/planted", "x", "in/config", "x", "secret", "x", "notes.txt", "x", "fine.txt", "x"), enginetest.Say("Done."))
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "secret"), []byte("outside"), 0o644))
	for name, target := range map[string]string{"out": outside, "in": ".git", "secret": filepath.Join(outside, "secret")} {
		must(t, os.Symlink(target, filepath.Join(p.folder, name)))
	}

	ran := p.want(5, "run", "--apply", "Try it")
	p.shows(ran.stderr, "Left out: secret.", "Nothing is written under .git.", `"out" is in the way`, `"in" is in the way`, "only in letter case", "6 changes could not be written")
	before["fine.txt"] = "x"
	p.has(before)
	(&project{T: t, folder: outside}).has(map[string]string{"secret": "outside"})
	p.shows(p.want(1, "run", "-C", ".git", "Try it").stderr, "Nothing is written under .git")
	p.shows(p.want(1, "run", "-C", filepath.Join(p.dir, "store"), "Try it").stderr, "keeps its threads and keys")
	p.env = []string{"HOME=" + p.folder}
	p.shows(p.want(1, "run", "Try it").stderr, "your home folder")
}

func TestTheStoreIsLeftOutOfAFolderThatHoldsIt(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a"}, writing("data/planted", "x"), enginetest.Say("Done."))
	must(t, os.Rename(p.dir, filepath.Join(p.folder, "data")))
	p.dir = filepath.Join(p.folder, "data")
	p.model.Key = "a-secret"
	if saved := run(t, p.dir, "\uFEFF a-secret\r\n", "connection", "key", "test"); saved.code != 0 {
		t.Fatal(saved)
	}
	p.shows(p.want(5, "run", "--apply", "Look").stderr, `"data" is in the way`)
	if files := p.want(0, "files").stdout; files != "1  a.txt\n1  data/planted\n" {
		t.Errorf("the thread has\n%s", files)
	}
}

func TestAModelsTextCarriesNoEscapes(t *testing.T) {
	const hostile = "\x1b]0;title\a\x1b[2J\u009b1m\r\u202e\x7fend"
	p := newProject(t, nil)
	p.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		switch {
		case strings.Contains(string(request.Body), "Fail now"):
			return enginetest.Reply{Status: 400, Error: hostile}
		case len(request.Results()) > 0:
			return enginetest.Say("\x1b", hostile[1:])
		}
		return writing("a\u202e.txt", hostile).And("read", map[string]string{"path": hostile})
	})
	for _, got := range []outcome{
		p.want(0, "run", "--no-apply", hostile), p.want(0, "threads"), p.want(0, "threads", "show"), p.want(0, "diff", "--json"),
		p.want(0, "run", "--no-apply", "--json", "Again"), p.want(4, "run", "Fail now"),
	} {
		if all := got.stdout + got.stderr; strings.ContainsAny(all, "\x1b\a\u009b\r\u202e\x7f") || !strings.Contains(all, "end") {
			t.Errorf("it printed %q", all)
		}
	}
}

func TestJSONAndExitCodes(t *testing.T) {
	broken := enginetest.Reply{Text: []string{"Half"}, Break: true}
	p := newProject(t, map[string]string{"a.txt": "old\n"}, broken, editing, enginetest.Say("Done."))
	for _, wrong := range [][]string{{"run"}, {"run", " "}, {"rnu"}, {"export", "thread"}, {"run", "--apply", "--no-apply", "x"}, {"token", "old"}} {
		p.want(2, wrong...)
	}
	p.shows(p.want(1, "continue", "--json").stderr, `{"error":{"kind":"not_found"`)
	if cut := finish(t, p.command("run", "Read this:", "-"), "piped"); cut.code != 3 || !strings.Contains(string(p.model.Requests()[0].Body), `Read this: \n\npiped`) {
		t.Fatalf("a reply that breaks off gives %+v", cut)
	}
	p.shows(p.want(3, "continue").stderr, "--retry")

	var last struct {
		Type, Reply string
		Thread      json.RawMessage
		Applied     api.Applied
	}
	ran := p.want(0, "continue", "--retry", "--apply", "--json")
	for line := range strings.Lines(ran.stdout) {
		must(t, json.Unmarshal([]byte(line), &last))
	}
	if last.Type != "result" || last.Reply != "Done." || last.Applied.Written != 1 || ran.stderr != "" {
		t.Errorf("it ended with %+v", ran)
	}
}

func TestCommandsGoThroughAHostThatHasTheStore(t *testing.T) {
	gate := enginetest.NewGate()
	p := newProject(t, map[string]string{"a.txt": "old\n"}, enginetest.Reply{Text: []string{"Begun\n"}, Pause: gate}, editing, enginetest.Say("Done."))
	host := p.command("serve", "--listen", "127.0.0.1:0")
	firstLine(t, host)

	running := p.command("run", "Change it")
	if streamed := firstLine(t, running); streamed != "Begun\n" {
		t.Errorf("it streamed %q", streamed)
	}
	p.shows(p.want(0, "threads").stdout, "running")
	must(t, running.Process.Signal(os.Interrupt))
	<-gate.Cancelled()
	if _ = running.Wait(); running.ProcessState.ExitCode() != 130 {
		t.Errorf("an interrupt gives %v", running.ProcessState)
	}
	p.shows(p.want(0, "continue", "--apply").stdout, "Done.\n", "+new")
	p.has(map[string]string{"a.txt": "new\n"})
	p.want(0, "export", ".", filepath.Join(t.TempDir(), "a.bobbin"))
	p.want(0, "check")

	must(t, host.Process.Kill())
	_ = host.Wait()
	p.shows(p.want(0, "threads").stdout, "idle")
}

// firstLine starts a command that goes on until the test ends.
func firstLine(t *testing.T, cmd *exec.Cmd) string {
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return line
}
