package relay

import (
	"context"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// An agent's request waits so many beats for its taker: longer than a browser takes to redial, or,
// once one has declined, just long enough for another. The taker then has so many to reply,
// or fewer for a request that can simply be made again.
const takeBeats, declinedBeats, replyBeats, followBeats = 10, 1, 30, 8

// Agents passes the requests of other agents to the paired browsers. It decides nothing: the thread,
// the switch and every approval are the browser's.
type Agents struct {
	Clock    port.Clock
	Announce func(request string)

	mu       sync.Mutex
	requests map[string]*request
}

// request is one that an agent waits for. The lock of Agents guards it.
type request struct {
	api.AgentRequest
	taken    api.AgentTake
	declined bool
	// left counts the beats until it is given up.
	left   int
	answer *api.AgentAnswer
	over   chan struct{}
}

// Ask has at most one browser act on a request, at most once.
func (a *Agents) Ask(ctx context.Context, id string, asked api.AgentRequest) api.AgentAnswer {
	r := &request{AgentRequest: asked, left: takeBeats, over: make(chan struct{})}
	a.mu.Lock()
	if a.requests == nil {
		a.requests = map[string]*request{}
	}
	a.requests[id] = r
	a.mu.Unlock()

	a.Announce(id)
	for port.Pause(ctx, a.Clock, beat, r.over) {
		a.mu.Lock()
		r.left--
		left, taken := r.left, r.taken.Taker != ""
		a.mu.Unlock()
		if left <= 0 {
			break
		} else if !taken {
			a.Announce(id)
		}
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.requests, id)
	switch {
	case r.answer != nil:
		r.answer.Browser = r.taken.Browser
		return *r.answer
	case r.taken.Taker != "":
		return api.AgentAnswer{State: api.AgentLost}
	case r.declined:
		return api.AgentAnswer{State: api.AgentOff}
	}
	return api.AgentAnswer{State: api.AgentAway}
}

var errNotYours = api.Errorf(api.Conflict, "That request is over, or is another browser's. Do nothing for it.")

// Take answers agents.take.
func (a *Agents) Take(_ context.Context, take api.AgentTake) (api.AgentRequest, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.requests[take.Request]
	switch {
	case r == nil || (r.taken.Taker != "" && r.taken != take) || (r.Browser != "" && r.Browser != take.Browser):
		return api.AgentRequest{}, errNotYours
	case take.Taker == "":
		r.declined, r.left = true, min(r.left, declinedBeats)
		return api.AgentRequest{}, nil
	}
	if r.taken, r.left = take, replyBeats; r.Do == api.AgentFollow {
		r.left = followBeats
	}
	return r.AgentRequest, nil
}

// Reply answers agents.reply.
func (a *Agents) Reply(_ context.Context, reply api.AgentReply) (api.Empty, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.requests[reply.Request]
	if r == nil || reply.Taker == "" || r.taken != reply.AgentTake || r.answer != nil {
		return api.Empty{}, errNotYours
	}
	r.answer = &reply.Answer
	close(r.over)
	return api.Empty{}, nil
}
