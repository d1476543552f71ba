package linux

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"bobbin/internal/linux/ninep"
	"bobbin/internal/linux/wire"
)

var (
	errIdle   = errors.New("Linux was released")
	errClosed = errors.New("Linux was shut down")
	errHung   = errors.New("Linux stopped answering, and is replaced")
)

// guest is one life of a machine. One goroutine owns all of it.
type guest struct {
	machine Machine
	pace    Pace
	inbox   *inbox
	tasks   chan func()
	// up is closed when the guest can take commands, and gone when the machine is closed, because of failure.
	up, gone chan struct{}
	failure  error

	stream wire.Stream
	files  ninep.Server
	// outgoing is the packet for the console that is being gathered.
	outgoing []byte

	rooms  map[string]*room
	shells map[uint32]*shell
	lastID uint32

	started, paused bool
	// silence counts the beats since a ping went unanswered. stirred means that something has happened since that ping.
	silence         int
	pinged, stirred bool
}

func startGuest(start Start, pace Pace) *guest {
	g := &guest{
		pace: pace, inbox: newInbox(), tasks: make(chan func()), up: make(chan struct{}), gone: make(chan struct{}),
		rooms: map[string]*room{}, shells: map[uint32]*shell{},
	}
	g.machine = start(g.inbox.put)
	go g.live()
	return g
}

// do has the guest's goroutine run a task, and reports whether it will.
func (g *guest) do(task func()) bool {
	select {
	case g.tasks <- task:
		return true
	case <-g.gone:
		return false
	}
}

func (g *guest) isGone() bool {
	select {
	case <-g.gone:
		return true
	default:
		return false
	}
}

func (g *guest) live() {
	timer := time.NewTimer(g.pace.Beat)
	defer timer.Stop()
	for g.failure == nil {
		wasPaused, due := g.paused, false
		select {
		case task := <-g.tasks:
			task()
		case <-g.inbox.filled:
			for _, packet := range g.inbox.take() {
				g.receive(packet)
			}
		case <-timer.C:
			due = true
			g.beat()
		}
		if len(g.outgoing) > 0 {
			g.machine.Send(g.outgoing)
			g.outgoing = g.outgoing[:0]
		}
		switch {
		case !due && g.paused == wasPaused:
		case g.paused:
			timer.Reset(g.pace.Release)
		default:
			timer.Reset(g.pace.Beat)
		}
	}
	g.machine.Close()
	close(g.gone)
	for _, sh := range g.shells {
		sh.end(g.failure)
	}
}

func (g *guest) send(kind wire.Kind, id uint32, body []byte) {
	if len(g.outgoing) == 0 {
		g.outgoing = append(g.outgoing, Console)
	}
	if g.paused {
		g.paused = false
		g.send(wire.Wake, 0, append(binary.LittleEndian.AppendUint64(nil, uint64(time.Now().UnixNano())), seed()...))
	}
	g.stirred = g.stirred || kind != wire.Ping
	g.outgoing = wire.Frame{Kind: kind, ID: id, Body: body}.Append(g.outgoing)
}

func seed() []byte {
	var random [32]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return random[:]
}

func (g *guest) receive(packet []byte) {
	if len(packet) == 0 || g.failure != nil {
		return
	}
	g.silence = 0
	switch data := packet[1:]; packet[0] {
	case Files:
		g.stirred = true
		g.machine.Send(append([]byte{Files}, g.files.Serve(data)...))
	case Console:
		if err := g.stream.Feed(data, g.hear); err != nil {
			g.failure = fmt.Errorf("Linux sent nonsense (%w), and is replaced", err)
		}
	case Restored:
		g.failure = g.resume(data)
	case Crash:
		g.failure = fmt.Errorf("Linux failed (%.200s)", data)
	}
}

func (g *guest) hear(frame wire.Frame) {
	if frame.Kind == wire.Pong {
		g.pong(len(frame.Body) == 1 && frame.Body[0] == 0)
	} else if sh := g.shells[frame.ID]; sh != nil {
		g.stirred = true
		g.hearOf(sh, frame)
	}
}

// beat counts in beats, not by the clock, so that a computer's sleep is not taken for a hang.
func (g *guest) beat() {
	patience := int(g.pace.Hung / g.pace.Beat)
	if g.paused {
		if !g.anyShell(func(sh *shell) bool { return sh.run != nil }) {
			g.failure = errIdle
		}
		return
	}
	for _, sh := range g.shells {
		if sh.killed {
			sh.lingered++
		}
	}
	if g.silence++; g.silence > patience || g.anyShell(func(sh *shell) bool { return sh.lingered > patience }) {
		g.failure = errHung
	}
	if g.started && !g.pinged {
		g.pinged, g.stirred = true, false
		g.send(wire.Ping, 0, nil)
	}
}

// pong pauses a machine in which at most a terminal waits for a key.
func (g *guest) pong(quiet bool) {
	working := g.anyShell(func(sh *shell) bool { return sh.killed || (sh.run != nil && sh.run.Terminal == nil) })
	if g.pinged && quiet && !g.stirred && !working {
		g.paused = true
		g.machine.Send([]byte{Pause})
	}
	g.pinged = false
	g.start()
}

// start lets commands in. The machine counts as paused, so that the first one sets its clock.
func (g *guest) start() {
	if !g.started {
		g.started, g.paused = true, true
		close(g.up)
	}
}

func (g *guest) anyShell(matches func(*shell) bool) bool {
	for _, sh := range g.shells {
		if matches(sh) {
			return true
		}
	}
	return false
}
