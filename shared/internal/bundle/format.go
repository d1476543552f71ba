// Package bundle writes and reads .bobbin files, and writes a transcript as Markdown.
// It knows the container; package store decides whether the records make a thread.
// docs/storage.md describes the layout.
package bundle

import (
	"crypto/sha256"

	"bobbin/shared/api"
)

// Format is the version of the bundles that this build writes, and the newest that it reads.
const Format = 1

// Header, padding and trailer are frames that zstd skips, so `zstd -dc` shows a bundle's records.
const (
	skippable = "\x5b\x2a\x4d\x18"
	// The header is this mark and the format, in two bytes.
	headerMark  = skippable + "\x08\x00\x00\x00" + "bobbin"
	headerBytes = len(headerMark) + 2
	// The trailer is this mark, a byte of flags, and the SHA-256 of every byte before it.
	trailerMark  = skippable + "\x24\x00\x00\x00" + "end"
	trailerBytes = len(trailerMark) + 1 + sha256.Size
	// flagDamaged marks the export of a damaged thread, which has gaps.
	flagDamaged = 1
)

// A record is its kind, its size as a varint, and that many bytes.
const (
	kindJSON   = 'j'
	kindObject = 'o'
)

const (
	windowBytes    = 1 << 20
	maxRecordBytes = api.MaxLineBytes
	// maxValues bounds the JSON values of a record, each of which takes far more memory than text.
	maxValues = 1 << 18
	// The records may be at most maxExpansion times the file, beyond freeBytes. Write pads
	// a file that compresses better, so only a decompression bomb is ever refused.
	maxExpansion = 200
	freeBytes    = 1 << 20
)
