package simtest

import (
	"runtime/debug"
	"testing"

	"bobbin/shared/internal/objects"
)

func TestMain(m *testing.M) {
	// The shared codecs hold channels, which must not be made inside one run's bubble.
	warm := oneObject{record: new([]byte)}
	id, err := objects.Put(warm, objects.Data, make([]byte, 1000))
	if err == nil {
		err = objects.Verify(id, *warm.record)
	}
	if err != nil {
		panic(err)
	}
	debug.SetGCPercent(1000) // A run keeps little and copies much.
	m.Run()
}

type oneObject struct {
	objects.Backend
	record *[]byte
}

func (oneObject) Has(objects.Digest) (bool, error) { return false, nil }

func (o oneObject) Put(_ objects.Digest, record []byte) error {
	*o.record = record
	return nil
}
