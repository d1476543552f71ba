package serve

import (
	"maps"
	"sync"
	"time"
)

// forgetTransferAfter is well past the time after which the engine ends an idle transfer.
const forgetTransferAfter = time.Hour

// transferOwners knows which device opened each transfer.
type transferOwners struct {
	mu   sync.Mutex
	open map[string]transferUse
}

type transferUse struct {
	device string
	last   time.Time
}

func (t *transferOwners) add(transfer, device string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[string]transferUse{}
	}
	maps.DeleteFunc(t.open, func(_ string, use transferUse) bool { return time.Since(use.last) > forgetTransferAfter })
	t.open[transfer] = transferUse{device, time.Now()}
}

// use reports whether the transfer is the device's.
func (t *transferOwners) use(transfer, device string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, open := t.open[transfer]; !open || known.device != device {
		return false
	}
	t.open[transfer] = transferUse{device, time.Now()}
	return true
}

func (t *transferOwners) end(transfer string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, transfer)
}
