package filestest

import "bobbin/shared/internal/objects"

// WarmCodecs is for a TestMain. The shared codecs hold channels, which must not be made inside one test's bubble.
func WarmCodecs() {
	warm := oneObject{record: new([]byte)}
	id, err := objects.Put(warm, objects.Data, make([]byte, 1000))
	if err == nil {
		err = objects.Verify(id, *warm.record)
	}
	if err != nil {
		panic(err)
	}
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
