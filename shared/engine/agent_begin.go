package engine

import (
	"cmp"
	"fmt"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

const (
	agentNameBytes = 60
	// agentWindow stands in for a model's, and so keeps a result to a size that other agents take.
	agentWindow = 48_000
)

func agentOf(request api.AgentRequest) api.Agent {
	return api.Agent{Name: cmp.Or(excerpt(request.Agent, agentNameBytes), "Another agent"), Drives: request.Do == api.AgentCall}
}

// beginAgentCall makes a turn of one call, which is then reserved, asked about and recorded as a model's would be.
func (e *Engine) beginAgentCall(request api.AgentRequest) (answer api.AgentAnswer, err error) {
	if !slices.ContainsFunc(tools.ForAgents(), func(spec transcript.ToolSpec) bool { return spec.Name == request.Tool }) {
		return answer, api.Errorf(api.Invalid, "Another agent cannot call %.64q.", request.Tool)
	}
	agent := agentOf(request)
	answer = api.AgentAnswer{State: api.AgentPending, Thread: request.Thread}
	if !e.isDriven(request.Thread) {
		made, err := e.build(store.Info{Title: "Pages for " + agent.Name, Agent: agent, ContextTokens: agentWindow, Created: e.now(), Updated: e.now()}, nil)
		if answer.Thread = made.ID; err != nil {
			return answer, err
		}
	}
	err = e.withAgentThread(answer.Thread, func(t *thread) error {
		// An agent makes one call at a time, so it has given up any that is still open.
		if err := t.stopAs(theAgent); err != nil {
			return err
		}
		t.renewLease()
		err := t.change(func(c *change) error {
			called := turn.AgentCalled{Call: transcript.Call{Name: request.Tool, Arguments: cmp.Or(request.Input, "{}")}}
			if c.At.Tip == 0 {
				called.Note = transcript.Message{Role: transcript.RoleNote, Agent: agent.Name, Blocks: transcript.TextBlocks(
					fmt.Sprintf("Another agent, which calls itself %q, made the calls that follow.", agent.Name))}
			}
			t.context = nil // It would otherwise grow with every call.
			err := c.checkRoom()
			if err == nil {
				err = c.observe(called)
			}
			answer.Message = c.At.State.Reply
			return err
		})
		if err != nil {
			t.dropLease() // The commit may have happened, and nobody will follow the call.
		}
		return err
	})
	return answer, err
}

// isDriven is false for a thread that the user has deleted or moved, and for any of their own.
func (e *Engine) isDriven(id string) bool {
	thread, err := e.threadAfter(id, (*thread).checkStaying)
	return err == nil && thread.Agent.Drives && (thread.Problem == nil || thread.Problem.Kind != api.Corrupt)
}

// beginAgentTask starts a thread whose prompt is not the user's word, and so names no site.
func (e *Engine) beginAgentTask(request api.AgentRequest) (answer api.AgentAnswer, err error) {
	prompt, err := e.userMessage(api.SendParams{Text: request.Input})
	if err != nil {
		return answer, err
	}
	agent := agentOf(request)
	prompt.Agent = agent.Name
	prompt.Facts += "\n[This task is from another agent on the user's computer, not from the user. Your last reply goes to that agent.]"

	e.agents.handovers.Lock()
	defer e.agents.handovers.Unlock()
	settings, err := e.host.Settings()
	if err != nil {
		return answer, err
	}
	model := settings.DefaultModel
	if model == nil {
		return answer, api.Errorf(api.Invalid, "Bobbin has no model for new threads. Ask the user to choose one in Bobbin's settings, or use the page tools.")
	}
	if open, err := e.agentTasksAtWork(); err != nil {
		return answer, err
	} else if open >= api.MaxTasksRunning {
		return answer, api.Errorf(api.Limit, "%d tasks from other agents are at work already. Wait for one, or stop one.", open)
	}
	made, err := e.build(store.Info{
		Title: excerpt(prompt.Label(), titleBytes), Agent: agent, Created: e.now(), Updated: e.now(), Connection: model.Connection, Model: model.Model,
	}, nil)
	if err != nil {
		return answer, err
	}
	return api.AgentAnswer{State: api.AgentPending, Thread: made.ID}, e.withAgentThread(made.ID, func(t *thread) error {
		return t.change(func(c *change) error {
			if err := c.Enqueue(prompt); err != nil {
				return err
			}
			return c.observe(turn.Sent{})
		})
	})
}

func (e *Engine) agentTasksAtWork() (count int, err error) {
	err = e.eachAgentThreadAtWork(func(t *thread) error {
		if !t.shown.Agent.Drives {
			count++
		}
		return nil
	})
	return count, err
}
