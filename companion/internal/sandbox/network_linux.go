package sandbox

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"bobbin/companion/internal/sandbox/inside"
)

// network is a loopback and nothing else. A process of its own holds it, out of the commands' sight.
type network struct {
	mu         sync.Mutex
	holder     *process
	namespaces []*os.File
}

// open returns its user and network namespaces.
func (n *network) open() ([]*os.File, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.holder != nil {
		return n.namespaces, nil
	}
	holder := &process{Cmd: exec.Command("bwrap", slices.Concat(
		[]string{"--unshare-user", "--unshare-net", "--unshare-pid", "--as-pid-1", "--cap-drop", "ALL"}, systemMounts(), []string{self, inside.Network})...)}
	if err := holder.start(nil); err != nil {
		return nil, err
	}
	namespaces, err := holder.receive()
	if err != nil {
		_, _ = holder.socket.Close(), holder.Wait()
		return nil, holder.failure()
	}
	n.holder, n.namespaces = holder, namespaces
	return namespaces, nil
}

func (p *process) receive() (files []*os.File, err error) {
	rights := make([]byte, syscall.CmsgSpace(2*4))
	_, size, _, _, err := p.socket.ReadMsgUnix(make([]byte, 1), rights)
	if size == 0 || err != nil {
		return nil, errors.Join(errNoAnswer, err)
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil {
		return nil, err
	}
	numbers, err := syscall.ParseUnixRights(&messages[0])
	for _, number := range numbers {
		files = append(files, os.NewFile(uintptr(number), "network"))
	}
	return files, err
}

var errNoAnswer = errors.New("nothing answers there")

func (n *network) dial(port int) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.holder == nil {
		return nil, errNoAnswer
	}
	if _, err := n.holder.socket.Write(binary.BigEndian.AppendUint16(nil, uint16(port))); err != nil {
		return nil, err
	}
	files, err := n.holder.receive()
	if err != nil {
		return nil, err
	}
	defer files[0].Close()
	return net.FileConn(files[0])
}

func (n *network) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.holder == nil {
		return
	}
	for _, namespace := range n.namespaces {
		_ = namespace.Close()
	}
	_, _ = n.holder.socket.Close(), n.holder.Wait()
	n.holder = nil
}
