package linux

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// settled is the host's half of a snapshot: one room, whose spare shell is the only one.
type settled struct {
	Room  uint32 `json:"room"`
	Spare uint32 `json:"spare"`
	// Fids gives the share of each 9P handle that the guest holds.
	Fids map[uint32]uint32 `json:"fids"`
}

// Settle leaves the machine paused and fit for a snapshot: with
// nothing of any command left, and a shell waiting. A restored machine must send back what it returns.
func (r *Runner) Settle(ctx context.Context) ([]byte, error) {
	g := r.current()
	var state *settled
	var in *room
	for state == nil {
		looked := make(chan struct{})
		if !g.do(func() {
			defer close(looked)
			switch {
			case !g.started:
			case in == nil:
				g.vacateBeyond(0)
				in = g.roomOf(vacant)
				in.spare = g.prepare(in, false)
			case g.paused && in.spare != nil:
				state = &settled{Room: in.number, Spare: in.spare.id, Fids: g.files.Roots()}
			}
		}) {
			return nil, g.failure
		}
		<-looked
		select {
		case <-time.After(r.pace.Beat):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return json.Marshal(state)
}

func (g *guest) resume(encoded []byte) error {
	var state settled
	if err := json.Unmarshal(encoded, &state); err != nil {
		return fmt.Errorf("the Linux snapshot is damaged (%w); install Bobbin again", err)
	}
	in := &room{number: state.Room}
	in.spare, g.rooms[vacant], g.lastID = g.newShell(state.Spare, in), in, state.Spare
	g.files.Resume(state.Fids)
	g.start()
	return nil
}
