package engine

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// drive takes a running turn through every step that needs only the store, and
// reserves the attempt for the first that needs the world.
func (c *change) drive() error {
	var pacer pace.Pacer
	for ; c.At.State.Status == turn.Running && c.At.Info.Departure.Move == ""; pacer.Step() {
		if err := c.recordInner(0); err != nil {
			return err
		}
		intent, err := c.FirstIntent()
		switch {
		case err != nil:
			return err
		case intent.ID == 0:
			err = c.observe(turn.Proceed{})
		case c.thread.flightOf(intent.ID) != nil, c.thread.engine.ctx.Err() != nil, c.thread.engine.ports.Paused:
			return nil
		// A move waits for a script, so that goes on.
		case c.thread.leaving != nil && intent.Inner == 0, c.awaitsScript(intent):
			return nil
		case intent.Inner != 0 && c.script() == nil:
			err = c.lostScript()
		case intent.NotBefore > c.Now:
			c.wake = intent.NotBefore
			return nil
		case c.awaitsFolder(intent):
			return nil
		case intent.Kind == turn.IntentTool:
			err = c.startCall(intent)
		case c.At.Queued > 0, c.missesNotes(intent):
			err = c.observe(turn.Steered{})
		case intent.Kind == turn.IntentPack:
			err = c.startTurnEnd(intent)
		default:
			err = c.loadOrRequest(intent)
		}
		if err != nil || c.launch != nil || c.awaitsTasks {
			return err
		}
	}
	return nil
}

func (c *change) startCall(intent store.Intent) error {
	head, err := c.head()
	if err != nil {
		return err
	}
	call := c.callOf(head, intent)
	files := &tools.Files{Tree: c.Files(), Budget: head.ResultBudget(), Untold: c.At.State.Untold.Has, Answer: c.At.State.LastAnswer()}
	tool, report := c.toolFor(intent, call)
	if app := c.thread.engine.appOf(c.thread.id); app != nil {
		tool = tools.Resolve(tool, files, call.Arguments, app.Tools())
	}
	switch barred := c.At.State.Script.Barred; {
	case barred != "" && tool.Local == nil:
		report = barredReport(barred)
	case intent.Inner != 0 && hostFunctionNamed(call.Name) != nil:
		return hostFunctionNamed(call.Name)(c, intent, call, files)
	case c.thread.engine.appTool(call.Name) != nil:
		return c.startAppCall(intent, call, files)
	case tool.Spec.Name == tools.Code.Spec.Name:
		return c.startScript(intent, call, files)
	case transcript.IsMCPTool(call.Name):
		return c.startMCPCall(intent, call, files)
	case tool.Spec.Name == "":
		return c.startPackCall(intent, call, files, report)
	case tool.Spec.Name == tools.Bash.Spec.Name:
		return c.startBash(intent, call, files)
	case tool.Spec.Name == tools.Jobs.Spec.Name:
		return c.startJobsCall(intent, call, files)
	case tool.Spec.Name == tools.Task.Spec.Name:
		return c.startTaskCall(intent, call, files)
	case tool.Outside != nil:
		if err := c.reserve(intent, c.thread.toolEffect(head, tool, call, intent, c.sites())); err != nil || !tool.Stepwise {
			return err
		}
		return c.reserveFirstStep()
	case tool.Local != nil:
		if report, err = tool.Local(files, call.Arguments); err != nil {
			return err
		}
	}
	return c.adoptReport(files, call, turn.Reported{Report: report})
}

// findTool returns a tool that this host offers, or else what to tell the model.
func (t *thread) findTool(name string) (tools.Tool, transcript.Report) {
	offered := t.engine.toolsOf(t.id)
	names := make([]string, len(offered))
	for i, spec := range offered {
		names[i] = spec.Name
	}
	if tool, known := tools.Find(name); known && slices.Contains(names, name) {
		return tool, transcript.Report{}
	}
	return tools.Tool{}, transcript.Reportf(transcript.OutcomeError, "There is no tool %.64q here. The tools are %s.", name, strings.Join(names, ", "))
}

// adoptReport cuts a tool's report to what the model can take, and has the turn take it in.
func (c *change) adoptReport(files *tools.Files, call transcript.Call, reported turn.Reported) (err error) {
	if reported.Report, err = tools.Keep(files, reported.Report); err != nil {
		return err
	}
	if reported.Report, err = tools.Fit(files, call.Name, reported.Report); err != nil {
		return err
	}
	reported.Workspace = files.Tree.Root()
	return c.observe(reported)
}

// refuseCall gives a call that was not made its result: denied if it is forbidden, and otherwise an error.
func (c *change) refuseCall(files *tools.Files, call transcript.Call, cause error) error {
	report := transcript.Report{Outcome: transcript.OutcomeError, Text: cause.Error()}
	if api.KindOf(cause) == api.Forbidden {
		report.Outcome = transcript.OutcomeDenied
	}
	return c.adoptReport(files, call, turn.Reported{Report: report})
}

func (c *change) reserve(intent store.Intent, perform effect) (err error) {
	c.launch = &flight{intent: intent, perform: perform}
	if intent.Inner != 0 {
		c.launch.ticket, err = c.ReserveInner(c.At.State.Script.Attempt, intent, *c.script().call)
	} else {
		c.launch.ticket, err = c.Reserve(intent)
	}
	return err
}
