//go:build js && wasm

package main

import (
	"syscall/js"
	"time"

	"bobbin/shared/engine"
)

// clock follows the browser's time zone. Go's own keeps the offset that it saw at its start.
type clock struct{}

func (c clock) Now() time.Time { return c.Local(time.Now()) }

var _ engine.Zoned = clock{}

func (clock) Local(at time.Time) time.Time {
	minutesWest := js.Global().Get("Date").New(at.UnixMilli()).Call("getTimezoneOffset").Int()
	return at.In(time.FixedZone("", -60*minutesWest))
}

func (clock) AfterFunc(d time.Duration, f func()) (stop func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}
