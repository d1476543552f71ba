package folder

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"sync"

	"bobbin/shared/internal/port"
)

// Digests remembers what the files of one folder held, by their stamps, so that only changed ones are read.
// It knows a path only by its hash. Its zero value is ready to use.
type Digests struct {
	mu    sync.Mutex
	known map[pathKey]remembered
	// learned counts the files that were read since Encode.
	learned int
}

type pathKey [16]byte

type remembered struct {
	stamp  port.Stamp
	digest [sha256.Size]byte
}

func keyOf(onDisk string) pathKey {
	sum := sha256.Sum256([]byte(onDisk))
	return pathKey(sum[:])
}

func (d *Digests) get(onDisk string, stamp port.Stamp) (digest string, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	known, ok := d.known[keyOf(onDisk)]
	return hex.EncodeToString(known.digest[:]), ok && known.stamp == stamp
}

func (d *Digests) put(onDisk string, file remembered) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known == nil {
		d.known = map[pathKey]remembered{}
	}
	d.known[keyOf(onDisk)] = file
	d.learned++
}

func (d *Digests) forget(onDisk string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.known, keyOf(onDisk))
}

// keepOnly forgets the files that are gone, once they are many.
func (d *Digests) keepOnly(files []*Spot) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.known) <= 2*len(files) {
		return
	}
	kept := make(map[pathKey]remembered, len(files))
	for _, spot := range files {
		if file, ok := d.known[keyOf(spot.onDisk)]; ok {
			kept[keyOf(spot.onDisk)] = file
		}
	}
	d.known = kept
}

const (
	// A record is a key, a size, a time and a digest. A CRC-32 of them all follows the last.
	recordBytes = len(pathKey{}) + 8 + 8 + sha256.Size
	// worthSaving is the number of files that take longer to read again than the records take to write.
	worthSaving = 32
)

// Encode gives nil unless enough has been learned since the last time.
func (d *Digests) Encode() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.learned < worthSaving {
		return nil
	}
	d.learned = 0
	encoded := make([]byte, 0, len(d.known)*recordBytes+crc32.Size)
	for key, file := range d.known {
		encoded = binary.BigEndian.AppendUint64(append(encoded, key[:]...), uint64(file.stamp.Size))
		encoded = append(binary.BigEndian.AppendUint64(encoded, uint64(file.stamp.Modified)), file.digest[:]...)
	}
	return binary.BigEndian.AppendUint32(encoded, crc32.ChecksumIEEE(encoded))
}

// Decode takes in what Encode gave, unless it is damaged.
func (d *Digests) Decode(encoded []byte) {
	end := len(encoded) - crc32.Size
	if end < 0 || end%recordBytes != 0 || crc32.ChecksumIEEE(encoded[:end]) != binary.BigEndian.Uint32(encoded[end:]) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.known = make(map[pathKey]remembered, end/recordBytes)
	for record := range slices.Chunk(encoded[:end], recordBytes) {
		rest := record[len(pathKey{}):]
		stamp := port.Stamp{Size: int64(binary.BigEndian.Uint64(rest)), Modified: int64(binary.BigEndian.Uint64(rest[8:]))}
		d.known[pathKey(record)] = remembered{stamp, [sha256.Size]byte(rest[16:])}
	}
}
