package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

const (
	// patience is how long a call that has begun is asked after, across a restart of the host or the browser.
	patience, retryDelay = 20 * time.Second, 500 * time.Millisecond
	// grace is how long a request may outlive its cancellation. The browser also stops a call that nobody follows.
	grace = 2 * time.Second
)

const (
	isOff  = "Bobbin does not let other agents in. Ask the user to turn on \"Let other agents in\" in Bobbin's Settings, under Your computer."
	isAway = "No paired browser answers. Ask the user to open the browser that has Bobbin, and to check in its Settings that its keys are unlocked and Your computer is connected."
	isLost = "The browser stopped answering."
)

// browser is the one that first worked for this agent. Tabs and refs mean nothing in another.
type browser struct {
	host Ask
	// turn is held for a page call, and guards the thread that has those calls.
	turn   chan struct{}
	thread string

	mu sync.Mutex
	id string
}

// ask sends a request once. An answer that is not the browser's says why in its text.
func (b *browser) ask(ctx context.Context, request api.AgentRequest) api.AgentAnswer {
	b.mu.Lock()
	request.Browser = b.id
	b.mu.Unlock()
	answer, err := b.host(ctx, request)
	switch _, unsent := errors.AsType[NotSentError](err); {
	case unsent:
		return api.AgentAnswer{State: api.AgentAway, Text: err.Error()}
	case err != nil:
		return api.AgentAnswer{State: api.AgentLost, Text: "The connection to `bobbin serve` was lost."}
	case answer.State == api.AgentOff:
		answer.Text = isOff
	case answer.State == api.AgentAway:
		answer.Text = isAway
	case answer.State == api.AgentLost:
		answer.Text = isLost
	case answer.Thread != "":
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.id == "" {
			b.id = answer.Browser
		}
	}
	return answer
}

// do is ask for a request that may have an effect, and so is never sent again.
// It waits a little past a cancellation, as what has begun can be stopped only by its id.
func (b *browser) do(ctx context.Context, request api.AgentRequest) api.AgentAnswer {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	switch answer := b.ask(lasting, request); answer.State {
	case api.AgentOff, api.AgentAway:
		return ended(transcript.OutcomeError, "Nothing was done. "+answer.Text)
	case api.AgentLost:
		return unknown(answer.Text)
	default:
		return answer
	}
}

// begin does a request that starts a call or a task, and stops that again if it was cancelled meanwhile.
func (b *browser) begin(ctx context.Context, request api.AgentRequest) api.AgentAnswer {
	if ctx.Err() != nil {
		return cancelledEarly
	}
	answer := b.do(ctx, request)
	if ctx.Err() != nil && answer.State == api.AgentPending {
		return b.giveUp(ctx, answer.Thread)
	}
	return answer
}

// giveUp leaves no work and no question for a result that nobody will read.
func (b *browser) giveUp(ctx context.Context, thread string) api.AgentAnswer {
	b.do(ctx, api.AgentRequest{Do: api.AgentStop, Thread: thread})
	answer := unknown("It was cancelled.")
	answer.Thread = thread
	return answer
}

// follow asks after a call or a task until it has ended, or has been out of reach for too long, or is pending at a time after until.
func (b *browser) follow(ctx context.Context, begun api.AgentAnswer, until time.Time, progress func(string)) api.AgentAnswer {
	var heard time.Time
	if begun.State == api.AgentPending {
		heard = time.Now()
	}
	for {
		answer := b.ask(ctx, api.AgentRequest{Do: api.AgentFollow, Thread: begun.Thread, Message: begun.Message})
		switch {
		case answer.State == api.AgentEnded, answer.State == api.AgentOff, ctx.Err() != nil, !until.IsZero() && time.Now().After(until):
			return answer
		case answer.State == api.AgentPending:
			heard = time.Now()
		case time.Since(heard) >= patience:
			return answer
		default:
			select {
			case <-time.After(retryDelay):
			case <-ctx.Done():
			}
		}
		progress(answer.Text)
	}
}

// call makes a page call. Calls take turns, as they share a current tab.
func (b *browser) call(ctx context.Context, request *mcp.CallToolRequest) api.AgentAnswer {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return cancelledEarly
	}
	begun := b.begin(ctx, api.AgentRequest{
		Do: api.AgentCall, Agent: nameOf(request), Thread: b.thread, Tool: request.Params.Name, Input: string(request.Params.Arguments),
	})
	if b.thread = cmp.Or(begun.Thread, b.thread); begun.State != api.AgentPending {
		return begun
	}
	switch answer := b.follow(ctx, begun, time.Time{}, progressOf(ctx, request)); {
	case answer.State == api.AgentEnded:
		return answer
	case ctx.Err() != nil:
		return b.giveUp(ctx, b.thread)
	default:
		return unknown(answer.Text)
	}
}

var cancelledEarly = ended(transcript.OutcomeStopped, "Nothing was done, as the call was cancelled.")

func unknown(cause string) api.AgentAnswer {
	return ended(transcript.OutcomeUnknown, "This was cut off, so it may or may not have taken effect. It was not repeated: check before doing it again. "+cause)
}

func ended(outcome transcript.Outcome, text string) api.AgentAnswer {
	return api.AgentAnswer{State: api.AgentEnded, Outcome: outcome, Text: transcript.Report{Outcome: outcome, Text: text}.ForModel()}
}
