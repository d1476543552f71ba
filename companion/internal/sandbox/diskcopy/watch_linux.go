package diskcopy

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// watch tells whether anything in the folders was written. Once closed, as when the user has no watches left, it always says so.
type watch struct{ inotify int }

func newWatch() *watch {
	inotify, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		inotify = -1
	}
	return &watch{inotify}
}

// A write to a mapped file has no event of its own, but the closing of that file has.
const writes = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

func (w *watch) add(root *os.Root, name string) {
	if w.inotify < 0 {
		return
	}
	folder, err := root.OpenFile(name, unix.O_DIRECTORY, 0)
	if err == nil {
		defer folder.Close()
		_, err = unix.InotifyAddWatch(w.inotify, fmt.Sprint("/proc/self/fd/", folder.Fd()), writes)
	}
	if err != nil {
		w.close()
	}
}

// sawAny forgets what it has seen.
func (w *watch) sawAny() (saw bool) {
	var events [16 << 10]byte
	for {
		if _, err := unix.Read(w.inotify, events[:]); err != nil {
			return saw || !errors.Is(err, unix.EAGAIN)
		}
		saw = true
	}
}

func (w *watch) close() {
	if w.inotify >= 0 {
		_ = unix.Close(w.inotify)
		w.inotify = -1
	}
}
