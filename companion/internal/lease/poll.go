package lease

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"bobbin/shared/api"
)

// output holds what a command has written until its device has it. While that is much, the command waits.
type output struct {
	life     context.Context
	announce func()
	room     chan struct{}

	mu sync.Mutex
	// data starts at the offset start.
	data  []byte
	start int64
	exit  *api.CommandExit
}

const heldBytes = 256 << 10

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	o.data = append(o.data, data...)
	o.mu.Unlock()
	for o.announce(); o.isFull(); {
		select {
		case <-o.room:
		case <-o.life.Done():
			return len(data), nil
		}
	}
	return len(data), nil
}

func (o *output) isFull() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.data) >= heldBytes
}

func (o *output) end(exit api.CommandExit) {
	defer o.announce()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.exit = &exit
}

func (o *output) ended() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.exit != nil
}

// from lets go of what comes before an offset.
func (o *output) from(offset int64) ([]byte, *api.CommandExit, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if offset < o.start || offset > o.start+int64(len(o.data)) {
		return nil, nil, api.Errorf(api.Conflict, "The output goes on from the offset %d, and has %d bytes since.", o.start, len(o.data))
	}
	o.data, o.start = o.data[offset-o.start:], offset
	select {
	case o.room <- struct{}{}:
	default:
	}
	return slices.Clone(o.data), o.exit, nil
}

// Poll answers runner.poll.
func (s *Service) Poll(ctx context.Context, params api.PollParams) (api.RunnerNews, error) {
	all := api.RunnerNews{Leases: []api.LeaseNews{}}
	if len(params.Leases) > mostLeases {
		return all, api.Errorf(api.Limit, "A poll names at most %d leases.", mostLeases)
	}
	for over := time.After(api.PollSeconds * time.Second); ; {
		s.mu.Lock()
		next := s.news
		s.mu.Unlock()
		size := 0
		for _, asked := range params.Leases {
			news := api.LeaseNews{LeaseRef: asked.LeaseRef}
			err := s.with(ctx, asked.LeaseRef, func(l *lease) (err error) {
				news.Data, news.Exit, err = l.output.from(asked.Offset)
				return err
			})
			if news.Lost = errors.Is(err, errNoLease); err != nil && !news.Lost {
				return all, err
			}
			// What does not fit is still there for the next poll.
			if (len(news.Data) > 0 || news.Exit != nil || news.Lost) && size < api.MaxRangeBytes {
				all.Leases, size = append(all.Leases, news), size+len(news.Data)
			}
		}
		if len(all.Leases) > 0 {
			return all, nil
		}
		select {
		case <-next:
		case <-over:
			return all, nil
		case <-ctx.Done():
			return all, api.Errorf(api.Unavailable, "The call was cancelled.")
		}
	}
}
