package ninep

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

type handler func(*Server, *fid, *request) error

var handlers = map[byte]handler{
	twalk: (*Server).walk, tgetattr: (*Server).getattr, tstatfs: (*Server).statfs,
	tlopen: onNode((*Server).open), tsetattr: onNode((*Server).setattr), treaddir: onNode((*Server).readdir), treadlink: onNode((*Server).readlink),
	tlcreate: onNode((*Server).create), tmkdir: onNode((*Server).mkdir), tsymlink: onNode((*Server).symlink), tmknod: onNode((*Server).mknod),
	tlink: onNode((*Server).link), trenameat: onNode((*Server).rename), tunlinkat: onNode((*Server).unlink),
	tread: (*Server).read, twrite: (*Server).write,
	// A view is made durable as a whole, and only one kernel takes locks in it.
	tfsync: func(*Server, *fid, *request) error { return nil },
	tlock:  func(s *Server, _ *fid, _ *request) error { s.out.u8(0); return nil },
	tgetlock: func(s *Server, _ *fid, in *request) error {
		const unlocked = 2
		in.bytes(1)
		s.out.data = append(append(s.out.data, unlocked), in.rest...)
		return nil
	},
}

func onNode(handle func(*Server, *fid, engine.Node, *request) error) handler {
	return func(s *Server, f *fid, in *request) error {
		node, err := f.target()
		if err != nil {
			return err
		}
		return handle(s, f, node, in)
	}
}

const blockBytes = 4096

func (s *Server) statfs(*fid, *request) error {
	const magic, blocks, nameBytes = 0x01021997, api.MaxWorkspaceBytes / blockBytes, 255
	s.out.u32(magic, blockBytes)
	s.out.i64(blocks, blocks, blocks, api.MaxFiles, api.MaxFiles, 0)
	s.out.u32(nameBytes)
	return nil
}

func (s *Server) getattr(f *fid, _ *request) error {
	const basicFields, bestTransferBytes = 0x7ff, 128 << 10
	info, owner := f.stat(), uint32(0)
	if f.share != nil {
		owner = f.share.owner
	}
	s.out.i64(basicFields)
	s.qid(f, info)
	s.out.u32(kindOf(info.Mode).mode|uint32(info.Mode.Perm()), owner, owner)
	s.out.i64(int64(info.Links), 0, info.Size, bestTransferBytes, (info.Size+511)/512)
	for range 3 {
		s.out.i64(max(info.Modified.Unix(), 0), int64(info.Modified.Nanosecond()))
	}
	s.out.i64(0, 0, 0, 0)
	return nil
}

func (s *Server) setattr(_ *fid, node engine.Node, in *request) error {
	const setMode, setSize, setTime, timeGiven = 0x1, 0x8, 0x20, 0x100
	wanted, mode := in.u32(), in.u32()
	in.bytes(8) // The owner.
	size := in.i64()
	in.bytes(16) // The time of access.
	modified := time.Unix(in.i64(), in.i64())
	if in.broken {
		return engine.ErrInvalid
	}
	if wanted&timeGiven == 0 {
		modified = time.Now()
	}
	var err error
	if wanted&setSize != 0 {
		err = withContent(node, func(content engine.Content) error { return content.Truncate(size) })
	}
	if wanted&setMode != 0 && err == nil {
		err = node.Chmod(fs.FileMode(mode).Perm())
	}
	if wanted&setTime != 0 && err == nil {
		err = node.Touch(modified)
	}
	return err
}

func withContent(node engine.Node, use func(engine.Content) error) error {
	content, err := node.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return use(content)
}

func (s *Server) open(f *fid, node engine.Node, in *request) (err error) {
	const truncate = 0o1000
	info := node.Stat()
	if f.content != nil {
		return errBadFid
	}
	if !info.Mode.IsDir() {
		if f.content, err = node.Open(); err == nil && in.u32()&truncate != 0 {
			err = f.content.Truncate(0)
		}
	}
	s.qid(f, info)
	s.out.u32(0)
	return err
}

func (s *Server) read(f *fid, in *request) error {
	offset, count := in.i64(), int(min(in.u32(), maxMessageBytes))
	if f.content == nil {
		return errBadFid
	}
	return s.out.counted(func() error {
		start := len(s.out.data)
		s.out.data = slices.Grow(s.out.data, count)
		read, err := f.content.ReadAt(s.out.data[start:start+count], offset)
		if s.out.data = s.out.data[:start+read]; errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

func (s *Server) write(f *fid, in *request) error {
	offset := in.i64()
	data := in.bytes(int(min(in.u32(), maxMessageBytes)))
	if f.content == nil || in.broken {
		return errBadFid
	}
	written, err := f.content.WriteAt(data, offset)
	s.out.u32(uint32(written))
	return err
}

func (s *Server) readlink(_ *fid, node engine.Node, _ *request) error {
	return withContent(node, func(content engine.Content) error {
		target, err := io.ReadAll(io.NewSectionReader(content, 0, api.MaxPathBytes))
		s.out.text(string(target))
		return err
	})
}

// readdir pages through the folder as it was at the first page, so that deleting while listing skips nothing.
func (s *Server) readdir(f *fid, folder engine.Node, in *request) error {
	offset, room := in.i64(), int(min(in.u32(), maxMessageBytes))
	if offset == 0 || f.listing == nil {
		entries, err := folder.List()
		if err != nil {
			return err
		}
		self := folder.Stat()
		f.listing = append([]engine.NamedNode{{Name: ".", NodeInfo: self}, {Name: "..", NodeInfo: self}}, entries...)
	}
	return s.out.counted(func() error {
		const entryBytes = 24
		for next := max(offset, 0); next < int64(len(f.listing)); next++ {
			entry := f.listing[next]
			if room -= entryBytes + len(entry.Name); room < 0 {
				break
			}
			s.qid(f, entry.NodeInfo)
			s.out.i64(next + 1)
			s.out.u8(byte(kindOf(entry.Mode).mode >> 12))
			s.out.text(entry.Name)
		}
		return nil
	})
}

func (s *Server) create(f *fid, folder engine.Node, in *request) error {
	name, _, mode := in.text(), in.u32(), in.u32()
	file, err := folder.Make(name, fs.FileMode(mode).Perm(), "")
	if err != nil {
		return err
	}
	f.node = file
	return s.open(f, file, &request{})
}

func (s *Server) made(in *fid) func(engine.Node, error) error {
	return func(node engine.Node, err error) error {
		if err == nil {
			s.qid(in, node.Stat())
		}
		return err
	}
}

func (s *Server) mkdir(f *fid, folder engine.Node, in *request) error {
	return s.made(f)(folder.Make(in.text(), fs.ModeDir|fs.FileMode(in.u32()).Perm(), ""))
}

func (s *Server) symlink(f *fid, folder engine.Node, in *request) error {
	return s.made(f)(folder.Make(in.text(), fs.ModeSymlink, in.text()))
}

// mknod lets the view refuse it, and so tell the user why.
func (s *Server) mknod(f *fid, folder engine.Node, in *request) error {
	return s.made(f)(folder.Make(in.text(), fs.ModeIrregular, ""))
}

func (s *Server) link(_ *fid, folder engine.Node, in *request) error {
	file, err := s.fids[in.u32()].target()
	if err != nil {
		return err
	}
	return folder.Link(in.text(), file)
}

func (s *Server) rename(_ *fid, folder engine.Node, in *request) error {
	name := in.text()
	to, err := s.fids[in.u32()].target()
	if err != nil {
		return err
	}
	return folder.Rename(name, to, in.text())
}

func (s *Server) unlink(_ *fid, folder engine.Node, in *request) error {
	return folder.Remove(in.text())
}
