package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// A ring keeps the newest events up to this size, and always the very newest.
const ringBytes = 16 << 20

// everything is the audience of the full scope. Any other is a browser's device.
const everything = ""

// hub keeps the events of each audience in a ring. Clients read at their own pace, so none can hold up the engine or another.
type hub struct {
	// closing ends every stream.
	closing <-chan struct{}
	owners  *auth.Owners

	mu     sync.Mutex
	stream string
	rings  map[string]*ring
}

// ring numbers its own events, so that a browser sees no gap where another's were.
type ring struct {
	// frames holds the events up to last, as they are sent.
	frames [][]byte
	last   int64
	bytes  int
	// grown is closed and replaced at each event.
	grown chan struct{}
	// listeners counts the open streams.
	listeners int
}

func newHub(ctx context.Context, owners *auth.Owners) *hub {
	return &hub{closing: ctx.Done(), owners: owners, rings: map[string]*ring{}}
}

func (h *hub) publish(event api.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stream = event.Stream
	h.add(everything, event)
	if owner := h.owners.Of(auth.Thread(event.Thread)); owner != "" {
		h.add(owner, event)
	} else if event.Type == api.EventConnections || event.Type == api.EventAgent {
		for audience := range h.rings {
			if audience != everything {
				h.add(audience, event)
			}
		}
	}
}

// tell gives one browser an event that it missed, as the thread was not yet known to be its own.
func (h *hub) tell(device string, event api.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.add(device, event)
}

func (h *hub) ringOf(audience string) *ring {
	if h.rings[audience] == nil {
		h.rings[audience] = &ring{grown: make(chan struct{})}
	}
	return h.rings[audience]
}

func (h *hub) add(audience string, event api.Event) {
	r := h.ringOf(audience)
	r.last++
	event.Stream, event.Seq = h.stream, r.last
	data, _ := json.Marshal(event) // An event holds nothing that JSON cannot.
	frame := fmt.Appendf(nil, "id: %s:%d\ndata: %s\n\n", h.stream, r.last, data)
	for r.frames, r.bytes = append(r.frames, frame), r.bytes+len(frame); r.bytes > ringBytes && len(r.frames) > 1; r.frames = r.frames[1:] {
		r.bytes -= len(r.frames[0])
	}
	close(r.grown)
	r.grown = make(chan struct{})
}

// place is a point in an audience's events.
type place struct {
	stream string
	seq    int64
}

// after gives the events that follow a place, and the place after them. If some are gone, it gives none.
func (h *hub) after(audience string, from place) (frames [][]byte, next place, whole bool, grown <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.ringOf(audience)
	missed := r.last - from.seq
	if whole = from.stream == h.stream && from.seq >= 0 && missed >= 0 && missed <= int64(len(r.frames)); whole {
		frames = r.frames[len(r.frames)-int(missed):]
	}
	return frames, place{h.stream, r.last}, whole, r.grown
}
