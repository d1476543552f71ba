// Package objects stores bytes under their digests, compressed, and checks them on every read.
//
// A stored record is a kind byte, a codec byte and the body. A new layout gets a new
// kind or codec, so that old records stay readable and old builds refuse new ones.
package objects

import (
	"crypto/sha256"
	"encoding/hex"

	"bobbin/shared/api"
)

// Digest names an object.
type Digest [32]byte

// String is the digest in hex.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// ParseDigest undoes String. Digests come only from stores, so bad text is api.Corrupt.
func ParseDigest(text string) (Digest, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(Digest{}) {
		return Digest{}, api.Errorf(api.Corrupt, "stored files are damaged: %.80q is not a digest", text)
	}
	return Digest(raw), nil
}

// Backend holds records.
type Backend interface {
	// Get returns a record that the caller may keep. A missing one is api.Corrupt.
	Get(id Digest) ([]byte, error)
	Has(id Digest) (bool, error)
	// Put is idempotent, and does not keep the slice.
	Put(id Digest, record []byte) error
}

// Kind is what an object's body means.
type Kind byte

// The kinds of object.
const (
	// Data is a small file, or a chunk of a large one.
	Data Kind = iota
	// List names the chunks of a large file.
	List
	// Node is a part of a workspace's tree.
	Node
)

// MaxBodyBytes bounds every object, and so what one read can allocate.
const MaxBodyBytes = 1 << 20

// MaxRecordBytes bounds every stored record.
const MaxRecordBytes = headerBytes + MaxBodyBytes

// DigestOf is plain SHA-256 for Data. The kind is mixed in afterwards so that no file
// can have the name of a list or node: a walk that had seen the file would skip what
// the node refers to, and a prune would then delete it.
func DigestOf(kind Kind, body []byte) Digest {
	id := Digest(sha256.Sum256(body))
	id[len(id)-1] ^= byte(kind)
	return id
}

// Put stores one object of at most MaxBodyBytes.
func Put(backend Backend, kind Kind, body []byte) (Digest, error) {
	return (&packer{backend: backend}).put(kind, body)
}

// Get returns an object's body, once it has matched its digest.
func Get(backend Backend, kind Kind, id Digest) ([]byte, error) {
	return (&unpacker{backend: backend}).get(kind, id)
}

// Verify checks one stored record alone. It fails with api.Corrupt.
func Verify(id Digest, record []byte) error {
	_, err := new(unpacker).open(id, record)
	return err
}

// Damaged is the error for an object that cannot be what it claims to be.
func Damaged(id Digest, cause string) error {
	return api.Errorf(api.Corrupt, "stored files are damaged: object %.12s %s", id, cause)
}
