package inside

import (
	"encoding/binary"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

func holdNetwork() error {
	var namespaces []int
	for _, name := range []string{"user", "net"} {
		namespace, err := unix.Open("/proc/self/ns/"+name, unix.O_RDONLY, 0)
		if err != nil {
			return err
		}
		namespaces = append(namespaces, namespace)
	}
	err := send(namespaces...)
	for host := os.NewFile(Socket, "host"); err == nil; {
		var port [2]byte
		if _, err := io.ReadFull(host, port[:]); err != nil {
			return nil
		}
		err = send(dial(int(binary.BigEndian.Uint16(port[:])))...)
	}
	return err
}

// send gives files away.
func send(files ...int) error {
	var rights []byte
	if len(files) > 0 {
		rights = unix.UnixRights(files...)
	}
	err := unix.Sendmsg(Socket, []byte{0}, rights, nil, 0)
	for _, file := range files {
		_ = unix.Close(file)
	}
	return err
}

// dial gives one connection, or none. A server that was told "localhost" may listen on either address.
func dial(port int) []int {
	for family, address := range map[int]unix.Sockaddr{
		unix.AF_INET:  &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}},
		unix.AF_INET6: &unix.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}},
	} {
		socket, err := unix.Socket(family, unix.SOCK_STREAM, 0)
		if err != nil {
			continue
		}
		_ = unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &unix.Timeval{Sec: 2})
		if unix.Connect(socket, address) == nil {
			return []int{socket}
		}
		_ = unix.Close(socket)
	}
	return nil
}
