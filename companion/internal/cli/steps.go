package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// steps prints a line for each tool call, and under it a command's output or what went wrong.
type steps struct {
	to *terminal.Stream
	// calls holds those of the newest reply that have no line yet, by id.
	calls map[string]transcript.Call
	// source is the running command, whose output was shown as far as read.
	source string
	read   int64
	// reply is the message that holds the calls. script is the code call that runs, of whose own calls so many have a line.
	reply  int64
	script string
	inner  int
}

func (s *steps) expect(message transcript.Message) {
	if message.Role != transcript.RoleAssistant {
		return
	}
	s.reply, s.calls = message.ID, map[string]transcript.Call{}
	for _, call := range message.Calls() {
		s.calls[call.ID] = call
	}
}

func (s *steps) begin(id string) {
	call, waiting := s.calls[id]
	if !waiting {
		return
	}
	delete(s.calls, id)
	if s.script, s.inner = "", 0; call.Name == "code" {
		s.script = id
	}
	s.to.Linef(terminal.Bold, "• %s", describeCall(call.Name, call.Arguments))
}

func describeCall(name, arguments string) string {
	var given struct{ Command, Path, Pattern, Glob, URL, Query, Source, Prompt, Name, Do, Tool, Find string }
	_ = json.Unmarshal([]byte(arguments), &given) // The result says what is wrong with them.
	return terminal.Line(name+" "+cmp.Or(given.Command, given.Path, given.Pattern, given.Glob, given.URL, given.Query, given.Source, given.Prompt, given.Name, given.Do,
		given.Tool, given.Find), 160)
}

// showInner gives a line to each of the script's calls that has ended, or that runs a command.
func (s *steps) showInner(calls []api.ScriptCall) {
	for _, call := range calls {
		switch line := describeCall(call.Name, call.Arguments); {
		case call.Outcome == transcript.OutcomeOK, call.Outcome == "" && call.Name == "bash":
			s.to.Linef(terminal.Dim, "  ◦ %s", line)
		case call.Outcome == "", call.Outcome == transcript.OutcomeQuestion, call.Outcome == transcript.OutcomeUnsent:
			return
		default:
			s.to.Linef(terminal.Red, "  ◦ %s: %s", line, terminal.Line(string(call.Outcome)+": "+call.Text, 200))
		}
		s.inner = call.Number
	}
}

// output shows whole lines only, so that no character or style is cut in two.
func (s *steps) output(output api.Output) {
	whole := len(output.Data)
	if output.Running {
		whole = bytes.LastIndexByte(output.Data, '\n') + 1
	}
	if whole > 0 {
		s.read = output.End - int64(len(output.Data)-whole)
		s.to.Linef(terminal.Dim, "%s", indented(terminal.Output(string(output.Data[:whole]))))
	}
}

func (s *steps) finish(message transcript.Message) {
	for _, block := range message.Blocks {
		if block.Result == nil {
			continue
		}
		s.begin(block.Result.Call)
		rest := terminal.Output(block.Text)
		if block.Result.Outcome != transcript.OutcomeOK {
			first, after, _ := strings.Cut(rest, "\n")
			s.to.Linef(terminal.Red, "%s", indented(terminal.Line(first, 400)))
			rest = after
		}
		if name := block.Result.Name; (name == "code" || (name == "bash" && s.read == 0)) && strings.TrimSpace(rest) != "" {
			s.to.Linef(terminal.Dim, "%s", indented(lastLines(rest, 20)))
		}
		s.source, s.read, s.script = "", 0, ""
	}
}

func lastLines(text string, most int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > most {
		lines = append([]string{"…"}, lines[len(lines)-most:]...)
	}
	return strings.Join(lines, "\n")
}
