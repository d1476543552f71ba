package sandbox

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"

	"bobbin/shared/api"
)

// forwarding is a listener on the computer's loopback, with the connections that it has passed on.
type forwarding struct {
	stop context.CancelFunc
	busy sync.WaitGroup
}

// Forward implements engine.Forwarder.
func (l *loan) Forward(ctx context.Context, port int) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.over:
		return "", api.Errorf(api.Conflict, "The job is not running, so it has no port.")
	case l.shared:
		return "", api.Errorf(api.Conflict, "This job has the computer's own network, so its ports need no forwarding. Open them at localhost.")
	}
	if l.forwarding.end(); port == 0 {
		return "", nil
	}
	// A browser sends a host's cookies to all of its ports, so this must not be the address of Bobbin, or of another job.
	address := fmt.Sprintf("127.%d.%d.%d:0", 2+rand.N(250), rand.N(256), 1+rand.N(254))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return "", api.Errorf(api.Unavailable, "No port could be opened on this computer: %w.", err)
	}
	life, stop := context.WithCancel(context.Background())
	f := &forwarding{stop: func() {
		stop()
		_ = listener.Close()
	}}
	f.busy.Go(func() {
		for {
			outer, err := listener.Accept()
			if err != nil {
				return
			}
			f.busy.Go(func() { l.pass(life, outer, port) })
		}
	})
	l.forwarding = f
	return "http://" + listener.Addr().String(), nil
}

func (l *loan) pass(life context.Context, outer net.Conn, port int) {
	defer outer.Close()
	inner, err := l.room.network.dial(port)
	if err != nil {
		return
	}
	defer inner.Close()
	defer context.AfterFunc(life, func() { _, _ = outer.Close(), inner.Close() })()
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.(*net.TCPConn).CloseWrite()
	}
	var inward sync.WaitGroup
	inward.Go(func() { pour(inner, outer) })
	pour(outer, inner)
	inward.Wait()
}

func (l *loan) endForwarding() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.over = true
	l.forwarding.end()
}

func (f *forwarding) end() {
	if f != nil {
		f.stop()
		f.busy.Wait()
	}
}
