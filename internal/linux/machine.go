// Package linux is the Runner port over an emulated Linux. It starts the machine on first use,
// pauses it when idle, releases it after some minutes, and replaces one that hangs.
package linux

import "sync"

// Machine is a running emulator: extension/linux/machine.ts, in a worker or under Node.
// A packet is one of the channels below, and then its data.
type Machine interface {
	// Send must not keep the packet.
	Send(packet []byte)
	Close()
}

// Start starts a machine, which passes its packets to receive. receive never blocks, and keeps the packet.
type Start func(receive func(packet []byte)) Machine

// The channels of a machine.
const (
	// Console carries the frames of package wire. Sending on it also ends a pause.
	Console = 'c'
	// Files carries one 9P message.
	Files = 'f'
	// Pause stops the emulator.
	Pause = 'p'
	// Restored is the first packet of a machine that was restored. It has what Runner.Settle gave for the snapshot.
	Restored = 'r'
	// Crash says why the machine is of no more use.
	Crash = 'x'
)

// inbox is a queue without a bound, since a JavaScript callback cannot wait.
type inbox struct {
	mu      sync.Mutex
	packets [][]byte
	filled  chan struct{}
}

func newInbox() *inbox { return &inbox{filled: make(chan struct{}, 1)} }

func (i *inbox) put(packet []byte) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.packets = append(i.packets, packet)
	select {
	case i.filled <- struct{}{}:
	default:
	}
}

func (i *inbox) take() [][]byte {
	i.mu.Lock()
	defer i.mu.Unlock()
	packets := i.packets
	i.packets = nil
	return packets
}
