package enginetest

import (
	"strings"

	"bobbin/shared/api"
)

var terminalChecks = []func(*trial){terminalNeedsNoModel, terminalFollowsTheHead}

// console is a thread's terminal.
type console struct {
	subject
	source string
}

const prompt = " $ "

func (s subject) terminal() console {
	s.t.Helper()
	c := console{s, do(s.t, api.TerminalOpen, api.TerminalParams{Thread: s.id, Columns: 200, Rows: 30}).Source}
	c.awaitOutput(c.source, prompt)
	return c
}

func (c console) press(keys string) {
	c.t.Helper()
	do(c.t, api.TerminalType, api.TerminalWrite{Thread: c.id, Data: []byte(keys)})
}

// enter types a line, and returns what is printed until the next prompt.
func (c console) enter(line string) (printed string) {
	c.t.Helper()
	from := do(c.t, api.OutputRead, api.OutputParams{Thread: c.id, Source: c.source}).End
	c.press(line + "\r")
	c.t.eventually("the prompt after "+line, func() bool {
		printed = string(do(c.t, api.OutputRead, api.OutputParams{Thread: c.id, Source: c.source, Offset: from}).Data)
		return strings.HasSuffix(printed, prompt)
	})
	return printed
}

func terminalNeedsNoModel(t *trial) {
	s := subject{t: t, id: do(t, api.ThreadsCreate, api.CreateParams{}).ID}
	c := s.terminal()
	t.wantText(c.enter("stty size; echo typed >a"), "30 200")
	s.wantFiles("a", "typed\n")
	same(t, "the terminal", do(t, api.TerminalOpen, api.TerminalParams{Thread: s.id, Columns: 90, Rows: 20}).Source, c.source)
	c.press("sh -c 'echo $(stty size); exec sleep 600'\r")
	c.awaitOutput(c.source, "20 90")
	c.enter("\x03")
	refuse(t, api.Invalid, api.TurnSend, api.SendParams{Thread: s.id, Text: "Hi."}, "no model")

	c.press("echo last >b; exit\r")
	t.eventually("the shell to end", func() bool { return !do(t, api.OutputRead, api.OutputParams{Thread: s.id, Source: c.source}).Running })
	s.throughBundle().wantFiles("a", "typed\n", "b", "last\n")
	refuse(t, api.Conflict, api.TerminalType, api.TerminalWrite{Thread: s.id, Data: []byte("x")}, "not open")
}

func terminalFollowsTheHead(t *trial) {
	s := t.shell()
	c := s.terminal()
	c.enter("mkdir dir; cd dir; echo one >a")
	s.write("dir/a", "changed outside")
	t.wantText(c.enter("cat a; echo two >b"), "changed outside")
	same(t, "the result", s.bash("cat dir/b"), "two\n")
	s.wantTold("in the terminal. Changed dir/b.")

	c.press("echo mine >b; echo $((6*7)); read\r")
	c.awaitOutput(c.source, "42")
	s.write("dir/b", "theirs")
	t.wantText(c.enter(""), "Conflict: dir/b")
	t.wantText(c.enter("cat b"), "theirs")
	same(t, "what is kept aside", s.awaitAside().Paths, []string{"dir/b"})
	do(t, api.TerminalClose, s.ref())
	s.wantFiles("dir/a", "changed outside", "dir/b", "theirs")
}

func promptIsDurable(t *trial) (subject, func(*trial, subject)) {
	s := t.shell()
	s.terminal().enter("echo typed >a")
	return s, func(_ *trial, s subject) { s.wantFiles("a", "typed\n") }
}
