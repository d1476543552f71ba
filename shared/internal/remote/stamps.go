package remote

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"bobbin/shared/api"
)

// A stamp is the host's stream, the sender, the call's number, and the lowest number that the
// sender still waits for. A call that can be repeated without harm has the number 0.
const stampFormat = "%s %s %d %d"

// Stamper numbers one engine's calls to a host.
type Stamper struct {
	sender string

	mu      sync.Mutex
	next    int64
	waiting []int64
}

// NewStamper numbers calls from first, which must be above every number that the sender has used.
func NewStamper(sender string, first int64) *Stamper { return &Stamper{sender: sender, next: first} }

// Stamp marks a call. With once, only the start of the host that stream names takes it, and only until done is called.
func (s *Stamper) Stamp(stream string, once bool) (stamp string, done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var number int64
	if once {
		number = s.next
		s.next, s.waiting = s.next+1, append(s.waiting, number)
	}
	floor := s.next
	if len(s.waiting) > 0 {
		floor = s.waiting[0]
	}
	return fmt.Sprintf(stampFormat, stream, s.sender, number, floor), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waiting = slices.DeleteFunc(s.waiting, func(other int64) bool { return other == number })
	}
}

// Gate is the host's side of the stamps. Its zero value is ready.
type Gate struct {
	mu      sync.Mutex
	senders map[string]*sender
	uses    int64
}

type sender struct {
	floor, lastUse int64
	// taken holds the calls that are not below the floor, or still run.
	taken map[int64]takenCall
}

type takenCall struct {
	cancel func()
	ended  <-chan struct{}
}

const mostSenders = 1024

// Admit lets a stamped call begin, once those that its sender has given up on have ended,
// so that none of them can undo it. cancel ends the call early, and ended is closed after it.
func (g *Gate) Admit(ctx context.Context, stream, stamp string, cancel func(), ended <-chan struct{}) error {
	var forStream, name string
	var number, floor int64
	if _, err := fmt.Sscanf(stamp, stampFormat, &forStream, &name, &number, &floor); err != nil || len(stamp) > api.MaxNameBytes {
		return api.Errorf(api.Invalid, "The header %s is malformed. Leave it out.", api.StampHeader)
	}
	if number != 0 && forStream != stream {
		return api.Errorf(api.Unavailable, "The host has restarted. Check whether this took effect before you repeat it.")
	}
	abandoned, err := g.take(name, number, floor, takenCall{cancel, ended})
	for _, call := range abandoned {
		call.cancel()
		select {
		case <-call.ended:
		case <-ctx.Done():
			return api.Errorf(api.Unavailable, "The call was cancelled before it began.")
		}
	}
	return err
}

func (g *Gate) take(name string, number, floor int64, call takenCall) (abandoned []takenCall, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	from := g.sender(name)
	if _, twice := from.taken[number]; number != 0 && (twice || number < max(from.floor, floor)) {
		return nil, api.Errorf(api.Unavailable, "The host got this call twice, or too late. Check whether it took effect before you repeat it.")
	}
	from.floor = max(from.floor, floor)
	for other, earlier := range from.taken {
		if other >= from.floor {
			continue
		}
		select {
		case <-earlier.ended:
			delete(from.taken, other)
		default:
			abandoned = append(abandoned, earlier)
		}
	}
	if number != 0 {
		from.taken[number] = call
	}
	return abandoned, nil
}

func (g *Gate) sender(name string) *sender {
	if g.senders == nil {
		g.senders = map[string]*sender{}
	}
	if g.senders[name] == nil {
		if len(g.senders) == mostSenders {
			delete(g.senders, slices.MinFunc(slices.Collect(maps.Keys(g.senders)), func(a, b string) int {
				return int(g.senders[a].lastUse - g.senders[b].lastUse)
			}))
		}
		g.senders[name] = &sender{taken: map[int64]takenCall{}}
	}
	g.uses++
	g.senders[name].lastUse = g.uses
	return g.senders[name]
}
