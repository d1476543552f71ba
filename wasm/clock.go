//go:build js && wasm

package main

import (
	"syscall/js"
	"time"

	"bobbin/shared/engine"
)

// clock follows the browser's time zone. Go's own keeps the offset that it saw at its start.
type clock struct{}

// lastZone serves for the rest of its second, as a step reads the time often and each call to the browser is dear.
var lastZone struct {
	second int64
	*time.Location
}

func (c clock) Now() time.Time {
	now := time.Now()
	if now.Unix() != lastZone.second {
		lastZone.second, lastZone.Location = now.Unix(), c.Local(now).Location()
	}
	return now.In(lastZone.Location)
}

var _ engine.Zoned = clock{}

func (clock) Local(at time.Time) time.Time {
	minutesWest := js.Global().Get("Date").New(at.UnixMilli()).Call("getTimezoneOffset").Int()
	return at.In(time.FixedZone("", -60*minutesWest))
}

func (clock) AfterFunc(d time.Duration, f func()) (stop func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}
