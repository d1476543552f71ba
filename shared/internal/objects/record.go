package objects

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"bobbin/shared/api"
)

const (
	headerBytes = 2
	codecRaw    = 0
	codecZstd   = 1
	// minPackedBytes is the size below which compression saves next to nothing.
	minPackedBytes = 128
)

var (
	encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(maxChunkBytes),
			zstd.WithLowerEncoderMem(true),
			zstd.WithEncoderCRC(false))
	})
	decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderLowmem(true),
			zstd.WithDecoderMaxMemory(MaxBodyBytes))
	})
)

// packer stores objects through one buffer.
type packer struct {
	backend Backend
	record  []byte
}

func (p *packer) put(kind Kind, body []byte) (Digest, error) {
	if len(body) > MaxBodyBytes {
		return Digest{}, api.Errorf(api.Limit, "a stored object cannot pass %d bytes; use fewer or shorter file names", MaxBodyBytes)
	}
	id := DigestOf(kind, body)
	if stored, err := p.backend.Has(id); stored || err != nil {
		return id, err
	}
	if err := p.pack(kind, body); err != nil {
		return id, err
	}
	return id, p.backend.Put(id, p.record)
}

func (p *packer) pack(kind Kind, body []byte) error {
	p.record = slices.Grow(p.record[:0], headerBytes+len(body))
	// A node is mostly digests, which do not compress.
	if kind != Node && len(body) >= minPackedBytes {
		zip, err := encoder()
		if err != nil {
			return err
		}
		p.record = zip.EncodeAll(body, append(p.record, byte(kind), codecZstd))
		if len(p.record) < headerBytes+len(body) {
			return nil
		}
	}
	p.record = append(append(p.record[:0], byte(kind), codecRaw), body...)
	return nil
}

// unpacker reads objects through one buffer, so each body is valid until the next read.
type unpacker struct {
	backend Backend
	body    []byte
}

func (u *unpacker) get(kind Kind, id Digest) ([]byte, error) {
	record, err := u.backend.Get(id)
	if err != nil {
		return nil, err
	}
	body, err := u.open(id, record)
	if err == nil && Kind(record[0]) != kind {
		return nil, Damaged(id, "is of the wrong kind")
	}
	return body, err
}

func (u *unpacker) open(id Digest, record []byte) ([]byte, error) {
	if len(record) < headerBytes || len(record) > MaxRecordBytes {
		return nil, Damaged(id, "has an impossible size")
	}
	kind, codec, body := Kind(record[0]), record[1], record[headerBytes:]
	if kind > Node || codec > codecZstd {
		return nil, Damaged(id, "has an unknown format")
	}
	if codec == codecZstd {
		unzip, err := decoder()
		if err != nil {
			return nil, err
		}
		if body, err = unzip.DecodeAll(body, u.body[:0]); err != nil {
			return nil, Damaged(id, "cannot be decompressed")
		}
		u.body = body
	}
	if DigestOf(kind, body) != id {
		return nil, Damaged(id, "does not match its digest")
	}
	return body, nil
}
