package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/tools"
)

const (
	// Shells tell a terminal by these sequences that a command starts, and that it has finished.
	markStart    = "\x1b]133;"
	runningMark  = markStart + "C\a"
	promptMark   = markStart + "D\a"
	terminalLine = `PS0='\e]133;C\a' PROMPT_COMMAND='printf "\e]133;D\a"' exec bash -i`
	// A terminal that has sat at its prompt for this long is closed, so that the runner can be released.
	terminalIdleTime = 15 * time.Minute
)

// terminal is the user's shell. The user is who acts, so it needs no attempt.
type terminal struct {
	*command
	thread *thread
	input  chan port.TerminalInput
	// partial is the end of the output that may be the start of a mark. Only Write touches it.
	partial []byte

	// The thread's lock guards the rest.
	atPrompt bool
	stopIdle func()
}

func (t *thread) openTerminal() error {
	e := t.engine
	id, err := e.newID()
	if err != nil {
		return err
	}
	at, err := t.store.Position()
	if err != nil {
		return err
	}
	cmd := t.newCommand(e.ctx, e.runnerOf(t.id, at.Info), "terminal-"+id, terminalLine, at.Head, at.Workspace)
	cmd.output.overflow = nil
	const mostUnread = 1024
	opened := &terminal{command: cmd, thread: t, input: make(chan port.TerminalInput, mostUnread), stopIdle: func() {}}
	t.terminal = opened
	e.busy.Go(func() { opened.finish(cmd.run(e, 0, Command{Epoch: at.Epoch, Output: opened}, opened.perform)) })
	return nil
}

func (t *thread) liveTerminal() *terminal {
	if t.terminal == nil || t.commands[t.terminal.source] == nil {
		return nil
	}
	return t.terminal
}

// Write holds each prompt back until the changes before it are durable.
func (term *terminal) Write(data []byte) (int, error) {
	rest := slices.Concat(term.partial, data)
	term.partial = nil
	for from := 0; ; from++ {
		found := bytes.IndexByte(rest[from:], markStart[0])
		if found < 0 {
			break
		}
		from += found
		mark := string(rest[from:min(from+len(promptMark), len(rest))])
		if mark == promptMark || mark == runningMark {
			_, _ = term.output.Write(rest[:from])
			term.arrive(mark == promptMark)
			rest, from = rest[from+len(mark):], -1
		} else if strings.HasPrefix(promptMark, mark) || strings.HasPrefix(runningMark, mark) {
			rest, term.partial = rest[:from], rest[from:]
			break
		}
	}
	_, _ = term.output.Write(rest)
	return len(data), nil
}

func (term *terminal) arrive(atPrompt bool) {
	note := func() {
		term.atPrompt = atPrompt
		term.awaitIdleness()
	}
	if !atPrompt {
		term.whileLive(note)
		return
	}
	term.inStep(func() {
		term.whileLive(func() {
			note()
			if err := term.save(true); err != nil {
				term.tell("Not saved yet: " + err.Error())
			}
		})
	})
}

func (term *terminal) whileLive(work func()) {
	t := term.thread
	t.mu.Lock()
	defer t.unlock()
	if t.liveTerminal() == term {
		work()
	}
}

// isBehind reports whether the shell waits at a prompt with files that are no longer the head's.
func (term *terminal) isBehind() bool {
	at, err := term.thread.store.Position()
	return err == nil && term.atPrompt && at.Workspace != term.view.Base().Root()
}

// catchUp leaves it to the next prompt to try again, and to tell of a failure.
func (term *terminal) catchUp() {
	if term.isBehind() {
		_ = term.save(true)
	}
}

// perform runs the shell. A copy cannot catch up under the thread's lock, so the input waits for that on its way.
func (term *terminal) perform(ctx context.Context, run Command) (Exit, error) {
	if run.Terminal = term.input; run.Copy == nil {
		return term.runner.Run(ctx, run)
	}
	passed, ended := make(chan port.TerminalInput), make(chan struct{})
	var passing sync.WaitGroup
	defer passing.Wait()
	defer close(ended)
	passing.Go(func() {
		for {
			var input port.TerminalInput
			select {
			case input = <-term.input:
			case <-ended:
				return
			}
			behind := false
			if term.whileLive(func() { behind = term.isBehind() }); behind {
				term.inStep(func() { term.whileLive(term.catchUp) })
			}
			select {
			case passed <- input:
			case <-ended:
				return
			}
		}
	})
	run.Terminal = passed
	return term.runner.Run(ctx, run)
}

func (term *terminal) awaitIdleness() {
	if term.stopIdle(); term.atPrompt {
		term.stopIdle = term.thread.engine.ports.Clock.AfterFunc(terminalIdleTime, func() { term.cancel(nil) })
	}
}

// send passes on the user's input. At a prompt, the shell first gets the files as they are now.
func (term *terminal) send(input port.TerminalInput) error {
	if _, copies := term.runner.(Copier); !copies {
		term.catchUp()
	}
	select {
	case term.input <- input:
	default:
		return api.Errorf(api.Unavailable, "The terminal is not reading its input. Wait, or close it.")
	}
	term.awaitIdleness()
	return nil
}

// save commits the view's changes, or keeps them aside, and moves the view on to the head.
func (term *terminal) save(merge bool) error {
	t, base := term.thread, term.view.Base()
	term.refusals = append(term.refusals, term.view.Refusals()...)
	saved := saving{Saved: tools.Saved{Refusals: term.refusals}, view: base}
	changed := term.view.Changed()
	if changed {
		err := t.change(func(c *change) (err error) {
			if saved, err = c.saveChanges(term.command, merge); err != nil || len(saved.Made)+len(saved.Kept) == 0 {
				return err
			}
			note := "The user ran a command in the terminal. " + saved.String()
			return c.saveNoting(note, saved.next)
		})
		if err != nil {
			return err
		}
	}
	term.refusals = nil
	term.tell(saved.Trouble())
	at, err := t.store.Position()
	head := t.store.FilesAt(at.Workspace)
	// After a failure the view keeps its changes, so that the user can delete some and go on.
	if err != nil || saved.Failure != nil || (!changed && head.Root() == base.Root()) {
		return err
	}
	term.revision = at.Head
	return term.view.Rebase(head.At(saved.view.Root()), head)
}

// tell prints a line of Bobbin's own.
func (term *terminal) tell(text string) {
	if text != "" {
		plain := strings.Map(func(char rune) rune {
			if unicode.IsControl(char) {
				return ' '
			}
			return char
		}, text)
		_, _ = fmt.Fprintf(term.output, "\x1b[1m[%s]\x1b[0m\r\n", plain)
	}
}

// finish saves what the last command left. That of a shell which was ended in mid-command is kept aside.
func (term *terminal) finish(ending tools.Ending) {
	t := term.thread
	if ending.Status == api.JobFailed || ending.Status == api.JobLost {
		_, _ = term.output.Write([]byte("\r\n"))
		term.tell(ending.String())
	}
	err := t.engine.whenThereIsRoom(t.engine.ctx, func() error {
		t.mu.Lock()
		defer t.unlock()
		if t.liveTerminal() != term {
			return nil
		}
		return term.save(ending.Status == api.JobExited || term.atPrompt)
	})
	if err != nil {
		term.tell("Not saved: " + err.Error())
	}
	t.mu.Lock()
	defer t.unlock()
	term.stopIdle()
	t.letGo(term.command)
}
