package engine

import (
	"context"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/relay"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

// Another agent's request goes from `bobbin mcp` to the host, and on to a paired browser, which has the thread.

func init() {
	handle(api.AgentsAsk, (*Engine).askBrowser)
	handle(api.AgentsTake, forAgents((*relay.Agents).Take))
	handle(api.AgentsReply, forAgents((*relay.Agents).Reply))
}

// agents is the engine's part in the requests of other agents.
type agents struct {
	// relay is set on a host.
	relay *relay.Agents
	// errands holds, in a browser, the ids of the requests that it is at work on.
	errands sync.Map
	// leases holds, by thread, the calls that an agent still follows. handovers keeps agents to their limit of tasks.
	leases    sync.Map
	handovers sync.Mutex
}

// relayAgents has a host pass their requests to its paired browsers.
func (e *Engine) relayAgents() {
	e.agents.relay = &relay.Agents{Clock: e.ports.Clock, Announce: func(id string) { e.events.emit(api.Event{Type: api.EventAgent, Source: id}) }}
}

// AgentTools lists the tools that agents.ask can call.
func AgentTools() []transcript.ToolSpec { return tools.ForAgents() }

var errNoAgents = api.Errorf(api.Conflict, "This engine passes no agent's request to a browser. Only `bobbin serve` does.")

func forAgents[P, R any](run func(*relay.Agents, context.Context, P) (R, error)) func(*Engine, context.Context, P) (R, error) {
	return func(e *Engine, ctx context.Context, params P) (none R, err error) {
		if e.agents.relay == nil {
			return none, errNoAgents
		}
		return run(e.agents.relay, ctx, params)
	}
}

func (e *Engine) askBrowser(ctx context.Context, request api.AgentRequest) (api.AgentAnswer, error) {
	if e.agents.relay == nil {
		return api.AgentAnswer{}, errNoAgents
	} else if len(request.Input) > api.MaxPromptBytes {
		return api.AgentAnswer{}, api.Errorf(api.Limit, "The input is longer than %d MiB.", api.MaxPromptBytes>>20)
	}
	id, err := e.newID()
	if err != nil {
		return api.AgentAnswer{}, err
	}
	return e.agents.relay.Ask(ctx, id, request), nil
}

// hearAgent takes a request that the host has announced, or declines it. The host gives it out only once.
func (e *Engine) hearAgent(l *link, id string) {
	if _, underway := e.agents.errands.LoadOrStore(id, true); underway {
		return
	}
	e.busy.Go(func() {
		defer e.agents.errands.Delete(id)
		// The host tells the agent of a request that fails here, and whether it was taken.
		_ = survive(func() error {
			take := api.AgentTake{Request: id, Browser: e.storeID}
			settings, err := e.host.Settings()
			if err == nil && settings.OtherAgents {
				take.Taker, err = e.newID()
			}
			if err != nil {
				return err
			}
			request, err := api.AgentsTake.Call(l.ctx, l, take)
			if err != nil || take.Taker == "" {
				return err
			}
			_, err = api.AgentsReply.Call(l.ctx, l, api.AgentReply{AgentTake: take, Answer: e.answerAgent(l.ctx, request)})
			return err
		})
	})
}

func (e *Engine) answerAgent(ctx context.Context, request api.AgentRequest) api.AgentAnswer {
	var answer api.AgentAnswer
	var err error
	switch request.Do {
	case api.AgentCall:
		answer, err = e.beginAgentCall(request)
	case api.AgentTask:
		answer, err = e.beginAgentTask(request)
	case api.AgentFollow:
		answer, err = e.followForAgent(ctx, request)
	case api.AgentStop:
		answer, err = e.stopForAgent(request)
	case api.AgentRead:
		answer, err = e.readForAgent(request)
	default:
		err = api.Errorf(api.Invalid, "This browser's Bobbin cannot %.40q. Update the extension.", request.Do)
	}
	switch kind := api.KindOf(err); {
	case err == nil:
		return answer
	case err == errAgentsOff: //nolint:errorlint // It is never wrapped.
		return api.AgentAnswer{State: api.AgentOff}
	case kind == api.Unavailable, kind == api.Internal, request.Message != 0:
		// A commit that was reported as failed may have happened, and a call that is followed has begun.
		return ended(transcript.Reportf(transcript.OutcomeUnknown, "It may or may not have taken effect. %v", err))
	}
	return ended(transcript.Reportf(transcript.OutcomeError, "%v", err))
}

func ended(report transcript.Report) api.AgentAnswer {
	return api.AgentAnswer{State: api.AgentEnded, Outcome: report.Outcome, Text: report.ForModel(), Images: report.Images}
}
