package cli_test

import (
	"os"
	"os/exec"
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
