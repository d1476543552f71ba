// Package ninep serves views of workspaces to the guest over 9P2000.L. Each is a
// numbered folder of the root. Nothing that the guest sends is trusted.
package ninep

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"strconv"

	"bobbin/shared/engine"
)

const (
	maxMessageBytes = 256 << 10
	mostFids        = 1 << 16

	errBadFid      engine.Errno = 9
	errTooMany     engine.Errno = 24
	errUnsupported engine.Errno = 95
)

// Server is not safe for concurrent use. Its zero value serves nothing yet.
type Server struct {
	shares map[uint32]*Share
	fids   map[uint32]*fid
	out    reply
}

// Share is a folder that belongs to one user of the guest.
type Share struct {
	id, owner uint32
	// Root may be set after the guest has mounted the share, which is empty until then.
	Root engine.Node
}

// fid is the guest's handle on a node. That of a share's root has no node, and that of the server's no share.
type fid struct {
	share   *Share
	node    engine.Node
	content engine.Content
	listing []engine.NamedNode
}

// Share adds a folder.
func (s *Server) Share(id, owner uint32) *Share {
	if s.shares == nil {
		s.shares = map[uint32]*Share{}
	}
	s.shares[id] = &Share{id: id, owner: owner}
	return s.shares[id]
}

// Withdraw removes a folder, and makes every handle into it useless.
func (s *Server) Withdraw(id uint32) {
	if share := s.shares[id]; share != nil {
		share.Root = nil
		delete(s.shares, id)
	}
}

// Serve answers one message. The answer is valid until the next call, and is nil if the message has no header.
func (s *Server) Serve(message []byte) []byte {
	if len(message) < headerBytes {
		return nil
	}
	kind := message[4]
	s.out.data = append(s.out.data[:0], message[:headerBytes]...)
	if err := s.answer(kind, &request{rest: message[headerBytes:]}); err != nil {
		errno, numbered := errors.AsType[engine.Errno](err)
		if !numbered {
			errno = engine.ErrIO
		}
		kind, s.out.data = tlerror, s.out.data[:headerBytes]
		s.out.u32(uint32(errno))
	}
	s.out.data[4] = kind + 1
	binary.LittleEndian.PutUint32(s.out.data, uint32(len(s.out.data)))
	return s.out.data
}

func (s *Server) answer(kind byte, in *request) error {
	switch kind {
	case tversion:
		s.fids = map[uint32]*fid{}
		s.out.u32(min(in.u32(), maxMessageBytes))
		s.out.text("9P2000.L")
		return nil
	case tflush:
		return nil
	case tattach:
		root := &fid{}
		s.qid(root, root.stat())
		return s.keep(in.u32(), root)
	}
	id := in.u32()
	f, handler := s.fids[id], handlers[kind]
	switch {
	case f == nil:
		return errBadFid
	case kind == tclunk:
		delete(s.fids, id)
		if f.content != nil {
			_ = f.content.Close() // Its view may be closed already.
		}
		return nil
	case handler == nil:
		return errUnsupported
	case f.node != nil && f.share.Root == nil:
		return engine.ErrIO
	}
	return handler(s, f, in)
}

func (s *Server) keep(id uint32, f *fid) error {
	if s.fids == nil || len(s.fids) >= mostFids {
		return errTooMany
	}
	s.fids[id] = f
	return nil
}

// target is the node of a handle, if it has one yet.
func (f *fid) target() (engine.Node, error) {
	switch {
	case f == nil:
		return nil, errBadFid
	case f.share == nil || f.share.Root == nil:
		return nil, engine.ErrNoEntry
	case f.node == nil:
		return f.share.Root, nil
	}
	return f.node, nil
}

func (f *fid) stat() engine.NodeInfo {
	if node, err := f.target(); err == nil {
		return node.Stat()
	}
	return engine.NodeInfo{ID: 1, Mode: fs.ModeDir | 0o755, Links: 1}
}

func (s *Server) walk(from *fid, in *request) error {
	id, count := in.u32(), in.u16()
	at, walked := &fid{share: from.share, node: from.node}, uint16(0)
	s.out.u16(0)
	for ; walked < count; walked++ {
		next, err := s.step(at, in.text())
		if err != nil && walked == 0 {
			return err
		} else if err != nil {
			break
		}
		at = next
		s.qid(at, at.stat())
	}
	if binary.LittleEndian.PutUint16(s.out.data[headerBytes:], walked); walked < count {
		return nil
	}
	return s.keep(id, at)
}

func (s *Server) step(from *fid, name string) (*fid, error) {
	if from.share == nil {
		id, err := strconv.ParseUint(name, 10, 32)
		if share := s.shares[uint32(id)]; share != nil && err == nil {
			return &fid{share: share}, nil
		}
	}
	folder, err := from.target()
	if err != nil {
		return nil, err
	}
	node, err := folder.Lookup(name)
	return &fid{share: from.share, node: node}, err
}

// qid names a node to the guest.
func (s *Server) qid(in *fid, info engine.NodeInfo) {
	var share uint32
	if in.share != nil {
		share = in.share.id
	}
	s.out.u8(kindOf(info.Mode).qid)
	// A 32-bit kernel folds the two halves into an inode number by XOR, and programs skip an entry whose number is 0.
	s.out.u32(0, info.ID, share|1<<31)
}

// kind is how the protocol spells a type of file: in a qid, and in a mode.
type kind struct {
	qid  byte
	mode uint32
}

func kindOf(mode fs.FileMode) kind {
	switch mode.Type() {
	case fs.ModeDir:
		return kind{0x80, 0o040000}
	case fs.ModeSymlink:
		return kind{0x02, 0o120000}
	}
	return kind{0, 0o100000}
}

// Roots lists the guest's handles on the root, as share 0, and on the roots of shares.
func (s *Server) Roots() map[uint32]uint32 {
	roots := map[uint32]uint32{}
	for id, f := range s.fids {
		if f.share == nil {
			roots[id] = 0
		} else if f.node == nil {
			roots[id] = f.share.id
		}
	}
	return roots
}

// Resume gives a new server the handles that Roots listed, once their shares are there.
func (s *Server) Resume(roots map[uint32]uint32) {
	s.fids = map[uint32]*fid{}
	for id, share := range roots {
		s.fids[id] = &fid{share: s.shares[share]}
	}
}
