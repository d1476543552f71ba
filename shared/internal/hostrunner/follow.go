package hostrunner

import (
	"context"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// feed is what has been heard of one command, and not yet taken.
type feed struct {
	arrived chan struct{}

	mu     sync.Mutex
	offset int64
	output []byte
	exit   *api.CommandExit
	lost   bool
}

func (f *feed) add(news api.LeaseNews) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.output, f.offset = append(f.output, news.Data...), f.offset+int64(len(news.Data))
	f.exit, f.lost = news.Exit, news.Lost
	select {
	case f.arrived <- struct{}{}:
	default:
	}
}

func (f *feed) take() (output []byte, exit *api.CommandExit, lost bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	output, f.output = f.output, nil
	return output, f.exit, f.lost
}

// follow adds a command to the one poll that all share, since a browser has only six connections to a host.
func (c *Client) follow(ref api.LeaseRef) *feed {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.followed == nil {
		c.followed = map[string]*feed{}
	}
	c.followed[ref.Lease] = &feed{arrived: make(chan struct{}, 1)}
	if c.repoll == nil {
		c.repoll = func() {}
		go c.poll()
	}
	c.repoll()
	return c.followed[ref.Lease]
}

func (c *Client) unfollow(ref api.LeaseRef) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.followed, ref.Lease); len(c.followed) == 0 && c.repoll != nil {
		c.repoll()
	}
}

// A poll changes nothing, so one that fails is made again. After these tries, the connection counts as cut.
const (
	pollTries = 3
	pollPause = 500 * time.Millisecond
)

func (c *Client) poll() {
	for failures := 0; ; {
		ctx, params := c.nextPoll()
		if ctx == nil {
			return
		}
		news, err := call(ctx, c, api.PollSeconds*time.Second+haste, api.RunnerPoll, params)
		switch {
		case err == nil:
			failures = 0
		case ctx.Err() != nil && c.Life.Err() == nil:
		case failures+1 < pollTries && c.Life.Err() == nil:
			failures++
			port.Pause(c.Life, c.Clock, pollPause, nil)
		default:
			for _, asked := range params.Leases {
				news.Leases = append(news.Leases, api.LeaseNews{LeaseRef: asked.LeaseRef, Lost: true})
			}
		}
		c.deliver(news)
	}
}

// nextPoll gives no context once nothing is followed.
func (c *Client) nextPoll() (ctx context.Context, params api.PollParams) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.repoll(); len(c.followed) == 0 {
		c.repoll = nil
		return nil, params
	}
	for lease, f := range c.followed {
		params.Leases = append(params.Leases, api.LeaseOffset{LeaseRef: api.LeaseRef{Lease: lease}, Offset: f.offset})
	}
	ctx, c.repoll = context.WithCancel(c.Life)
	return ctx, params
}

func (c *Client) deliver(all api.RunnerNews) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, news := range all.Leases {
		if f := c.followed[news.Lease]; f != nil {
			f.add(news)
		}
		if news.Exit != nil || news.Lost {
			delete(c.followed, news.Lease)
		}
	}
}
