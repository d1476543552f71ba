package workspace

import (
	"encoding/binary"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
)

// nodeFormat is the first number of a stored node. Every number is an unsigned varint.
//
//	node: format, level, item...
//	item: bytes shared with the path before, bytes that follow, those bytes, then
//	  at level 0: mode, size, SHA-256, and the chunk list's digest for a large file
//	  above:      files, bytes, the child's digest
const nodeFormat = 1

func (n node) encode() []byte {
	out := append(make([]byte, 0, 64*len(n.items)), nodeFormat, byte(n.level))
	previous := ""
	for _, it := range n.items {
		shared := 0
		for shared < min(len(previous), len(it.path)) && previous[shared] == it.path[shared] {
			shared++
		}
		out = append(appendPair(out, uint64(shared), uint64(len(it.path)-shared)), it.path[shared:]...)
		previous = it.path
		if n.level > 0 {
			out = append(appendPair(out, uint64(it.files), uint64(it.bytes)), it.child[:]...)
			continue
		}
		out = append(appendPair(out, it.mode, uint64(it.content.Size)), it.content.Sum[:]...)
		if it.content.Chunked() {
			out = append(out, it.content.List[:]...)
		}
	}
	return out
}

func appendPair(out []byte, first, second uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(out, first), second)
}

// decodeNode accepts only items in order, with every number within its limit.
func decodeNode(id objects.Digest, body []byte) (node, error) {
	in := fields{rest: body}
	if in.number(nodeFormat) != nodeFormat {
		return node{}, objects.Damaged(id, "has an unknown format")
	}
	n := node{level: int(in.number(maxLevel)), items: make([]item, 0, len(body)/(len(id)+4))}
	previous := ""
	for len(in.rest) > 0 && !in.broken {
		shared := in.number(int64(len(previous)))
		path := previous[:shared] + string(in.bytes(in.number(api.MaxPathBytes-shared)))
		in.broken = in.broken || path <= previous
		n.items = append(n.items, in.item(path, n.level))
		previous = path
	}
	if in.broken || len(n.items) == 0 {
		return node{}, objects.Damaged(id, "is not a well-formed list of files")
	}
	return n, nil
}

// fields reads a node's body. What is missing or too large sets broken, and reads as zero.
type fields struct {
	rest   []byte
	broken bool
}

func (f *fields) item(path string, level int) item {
	if level > 0 {
		sum := totals{files: f.number(api.MaxFiles), bytes: f.number(api.MaxWorkspaceBytes)}
		return item{path: path, totals: sum, child: f.digest()}
	}
	mode := uint64(f.number(0o177777))
	content := objects.Content{Size: f.number(api.MaxFileBytes), Sum: f.digest()}
	if content.Chunked() {
		content.List = f.digest()
	}
	return fileItem(path, mode, content)
}

func (f *fields) number(limit int64) int64 {
	value, size := binary.Uvarint(f.rest)
	if size <= 0 || value > uint64(limit) {
		f.broken = true
		return 0
	}
	f.rest = f.rest[size:]
	return int64(value)
}

func (f *fields) bytes(size int64) []byte {
	if size > int64(len(f.rest)) {
		f.broken = true
		return nil
	}
	taken := f.rest[:size]
	f.rest = f.rest[size:]
	return taken
}

func (f *fields) digest() (id objects.Digest) {
	copy(id[:], f.bytes(int64(len(id))))
	return id
}
