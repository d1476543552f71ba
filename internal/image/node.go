package image

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"bobbin/internal/linux"
)

// Origin is what a machine starts from.
type Origin string

// The origins.
const (
	FromSnapshot Origin = "snapshot"
	FromKernel   Origin = "kernel"
)

// NodeMachine is the emulator in a process of its own.
type NodeMachine struct {
	// Process has not started if Node could not be run.
	Process *exec.Cmd
	input   io.WriteCloser
	ended   chan struct{}
}

// StartUnderNode runs the image in dir.
func StartUnderNode(ctx context.Context, dir string, from Origin, receive func([]byte)) *NodeMachine {
	m := &NodeMachine{Process: exec.CommandContext(ctx, "node", filepath.Join(dir, NodeScript), dir, string(from)), ended: make(chan struct{})}
	var log strings.Builder
	m.Process.Stderr = &log
	// These fail only for a command that has started.
	m.input, _ = m.Process.StdinPipe()
	output, _ := m.Process.StdoutPipe()
	err := m.Process.Start()
	go func() {
		defer close(m.ended)
		if err == nil {
			readPackets(bufio.NewReader(output), receive)
			err = m.Process.Wait()
		}
		receive(fmt.Appendf([]byte{linux.Crash}, "Node ended: %v: %s", err, log.String()))
	}()
	return m
}

func readPackets(from io.Reader, receive func([]byte)) {
	for {
		var size uint32
		if binary.Read(from, binary.LittleEndian, &size) != nil {
			return
		}
		packet := make([]byte, size)
		if _, err := io.ReadFull(from, packet); err != nil {
			return
		}
		receive(packet)
	}
}

// Send implements linux.Machine. A process that has ended says so itself.
func (m *NodeMachine) Send(packet []byte) {
	_, _ = m.input.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(packet))), packet...))
}

// Close implements linux.Machine.
func (m *NodeMachine) Close() {
	if m.Process.Process != nil {
		_ = m.Process.Process.Kill()
	}
	<-m.ended
}

// snapshot writes snapshot.bin, and ends the machine.
func (m *NodeMachine) snapshot() error {
	m.Send([]byte{'s'})
	if <-m.ended; !m.Process.ProcessState.Success() {
		return fmt.Errorf("save the snapshot: %s", m.Process.Stderr)
	}
	return nil
}
