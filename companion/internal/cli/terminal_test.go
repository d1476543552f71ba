package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"bobbin/shared/enginetest"
)

// seat is a user at a real terminal.
type seat struct {
	*project
	cmd      *exec.Cmd
	terminal *os.File
	seen     string
}

func (p *project) sit(args ...string) *seat {
	s := &seat{project: p, cmd: p.command(args...)}
	var err error
	s.terminal, err = pty.Start(s.cmd)
	must(p.T, err)
	p.Cleanup(func() { _ = s.terminal.Close() })
	return s
}

// await returns all that was shown since the last call, up to a text.
func (s *seat) await(text string) (before string) {
	s.Helper()
	for buffer := make([]byte, 4096); !strings.Contains(s.seen, text); {
		count, err := s.terminal.Read(buffer)
		if s.seen += string(buffer[:count]); err != nil {
			s.Fatalf("%q is not in:\n%s", text, s.seen)
		}
	}
	before, s.seen, _ = strings.Cut(s.seen, text)
	return before
}

func (s *seat) say(line string) {
	_, err := s.terminal.WriteString(line + "\n")
	must(s.T, err)
}

func TestRunAsksAtTheTerminal(t *testing.T) {
	gate := enginetest.NewGate()
	p := newProject(t, map[string]string{"a.txt": "old\n"},
		enginetest.Reply{Break: true}, editing, writing("b.txt", "b\x1b[2J\n"), enginetest.Reply{Text: []string{"Done."}, Pause: gate})
	user := p.sit("run", "Change it")
	user.await("[retry/skip]")
	user.say("r")
	user.await("Done.")
	p.put("a.txt", "mine\n")
	user.say("yes, ahead")
	user.say("y")
	user.await("ahead\r\ny")
	gate.Open()
	p.shows(user.await("[yes/no]"), "-mine", "+new", `+b\x1b[2J`, "Apply 1 change")
	user.say("")
	user.await("[yes/no]")
	p.has(map[string]string{"a.txt": "mine\n"})
	user.say(" Y")
	user.await("[overwrite/keep/later]")
	p.has(map[string]string{"a.txt": "mine\n", "b.txt": "b\x1b[2J\n"})
	user.say("o")
	user.await("Changed 2 files on disk.")
	must(t, user.cmd.Wait())
	p.has(map[string]string{"a.txt": "new\n", "b.txt": "b\x1b[2J\n"})

	user = p.sit("files", ".", "b.txt")
	user.await(`b\x1b[2J`)
	must(t, user.cmd.Wait())
}

func TestWithNoSandboxEachCommandIsAskedFor(t *testing.T) {
	running := func(command string) enginetest.Reply {
		return enginetest.Call("bash", map[string]string{"command": command})
	}
	p := newProject(t, nil,
		running("echo no > denied"), running(`printf '\033[31mred\033[0m\033]0;title\a\n'; echo yes > allowed`), running("echo later > later"), enginetest.Say("Done."))
	bash, err := exec.LookPath("bash")
	must(t, err)
	programs := t.TempDir()
	must(t, os.Symlink(bash, filepath.Join(programs, "bash")))
	p.env = []string{"PATH=" + programs}

	user := p.sit("run", "Run them")
	p.shows(user.await("[yes/no]"), "no sandbox?", "  echo no > denied")
	user.say("n")
	p.shows(user.await("[yes/no]"), "denied: ", "echo yes > allowed")
	user.say("y")
	p.shows(user.await("[yes/no]"), `  red\x1b]0;title\a`)
	user.say("\x04")
	user.await("--allow")
	if _ = user.cmd.Wait(); user.cmd.ProcessState.ExitCode() != 3 {
		t.Errorf("with no answer, it gives %v", user.cmd.ProcessState)
	}
	p.want(0, "continue", "--allow", "--apply")
	p.has(map[string]string{"allowed": "yes\n", "later": "later\n"})
}
