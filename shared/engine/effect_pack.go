package engine

import (
	"context"
	"fmt"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/pack"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// packWith finds the enabled pack that adds a tool. The app, or a later Bobbin, may have taken the name.
func (e *Engine) packWith(tool string) (api.Pack, bool) {
	enabled := e.packs.Enabled()
	at := slices.IndexFunc(enabled, func(other api.Pack) bool { return pack.HasTool(other, tool) })
	if at < 0 || tools.IsReserved(tool) || e.appTool(tool) != nil {
		return api.Pack{}, false
	}
	return enabled[at], true
}

// startPackCall takes a call of a tool that is not Bobbin's own. If no pack has it either, the model is told so.
func (c *change) startPackCall(intent store.Intent, call transcript.Call, files *tools.Files, noSuchTool transcript.Report) error {
	e, loaded := c.thread.engine, c.At.State.Packs.Loaded
	owner, found := e.packWith(call.Name)
	args, err := tools.ObjectArguments(call.Arguments)
	switch {
	case call.Name == pack.Tool.Name:
		return c.loadByCall(call, files)
	case !found:
		for _, name := range loaded {
			if installed, _ := e.packs.Find(name); !installed.Enabled {
				noSuchTool.Text += fmt.Sprintf(" The pack %.80q is not enabled here, so its tools are gone.", name)
			} else if len(installed.Tools) > 0 {
				noSuchTool.Text += fmt.Sprintf(" The pack %s adds its own.", name)
			}
		}
		return c.adoptReport(files, call, turn.Reported{Report: noSuchTool})
	case !slices.Contains(loaded, owner.Name):
		return c.refuseCall(files, call, api.Errorf(api.Invalid, "%s is a tool of the pack %s, which is not loaded. Load it first", call.Name, owner.Name))
	case err != nil:
		return c.refuseCall(files, call, err)
	}
	return c.startPack(intent, owner, pack.Event{Type: pack.EventTool, Tool: call.Name, Args: args})
}

// startTurnEnd tells a pack that the model has finished.
func (c *change) startTurnEnd(intent store.Intent) error {
	head, err := c.head()
	if err != nil {
		return err
	}
	listener, err := c.thread.engine.packs.Find(intent.Pack)
	if err != nil || !slices.Contains(head.Listeners, intent.Pack) {
		return c.observe(turn.PackHeard{})
	}
	event := pack.Event{Type: pack.EventTurnEnd}
	for _, message := range slices.Backward(head.Context.Messages) {
		if message.Role == transcript.RoleAssistant {
			event.Reply = message.Text()
			break
		}
	}
	return c.startPack(intent, listener, event)
}

func (c *change) startPack(intent store.Intent, running api.Pack, event pack.Event) (err error) {
	e, state := c.thread.engine, c.At.State
	event.Answers, event.Now, event.TurnsLeft = state.Answers, c.Now, max(running.Turns-state.Packs.Turns, 0)
	if event.State, err = pack.State(c.FilesAt(state.Packs.States), running.Name); err != nil {
		return err
	}
	return c.reserve(intent, func(ctx context.Context, f *flight) store.Receipt {
		reply := pack.Reply{Pack: running.Name}
		if err := survive(func() error {
			if f.ticket.Use() {
				reply = e.packs.Run(ctx, e.ports.Modules, e.ports.Clock, running, event)
			}
			return nil
		}); err != nil {
			reply.Report = transcript.Report{Outcome: transcript.OutcomeError, Text: err.Error()}
		}
		if ctx.Err() != nil || reply.Report.Outcome == "" {
			return store.Receipt{Outcome: transcript.OutcomeUnsent}
		}
		return store.Receipt{Outcome: reply.Report.Outcome, Report: &reply.Report, Pack: &store.PackReply{Name: reply.Pack, State: reply.State, Continue: reply.Continue}}
	})
}

// isPackRun reports whether an intent is a runtime's. Only its receipt has any effect, so one that a crash cut off is simply run again.
func (c *change) isPackRun(intent store.Intent) (bool, error) {
	if intent.Kind != turn.IntentTool {
		return intent.Kind == turn.IntentPack, nil
	}
	head, err := c.head()
	_, found := c.thread.engine.packWith(c.callOf(head, intent).Name)
	return found, err
}

// keepPackState stores the state that a reply brings, and gives the root that the revision which adopts it must name.
func (c *change) keepPackState(reply *store.PackReply) (string, error) {
	if reply == nil || reply.State == nil {
		return "", nil
	}
	states, err := pack.WithState(c.Files().At(c.At.State.Packs.States), reply.Name, reply.State)
	return states.Root(), err
}

// adoptTurnEnd holds a pack to its bound, whatever it replies.
func (c *change) adoptTurnEnd(attempt store.Attempt, receipt store.Receipt) (err error) {
	reply, report := receipt.Pack, receipt.Report
	heard := turn.PackHeard{Attempt: attempt.Name, Question: report.Question, Progress: report.Progress}
	if heard.States, err = c.keepPackState(reply); err != nil {
		return err
	}
	const longestProblem = 1000
	switch listener, _ := c.thread.engine.packs.Find(reply.Name); {
	case !listener.Enabled || !slices.Contains(c.At.State.Packs.Loaded, reply.Name):
		heard.Question = nil
	case report.Outcome == transcript.OutcomeError:
		heard.Note = new(packNote(reply.Name, transcript.PackProblem, transcript.Clip(report.Text, longestProblem)))
	case reply.Continue == "":
	case c.At.State.Packs.Turns < listener.Turns:
		heard.Note = new(packNote(reply.Name, transcript.PackTurn, fmt.Sprintf("The pack %s asks you to go on:\n%s", reply.Name, reply.Continue)))
	default:
		heard.Note = new(packNote(reply.Name, transcript.PackProblem, fmt.Sprintf("The pack %s asked for another turn, but has had all that one message allows.", reply.Name)))
	}
	return c.observe(heard)
}
