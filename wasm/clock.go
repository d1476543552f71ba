//go:build js && wasm

package main

import (
	"syscall/js"
	"time"
)

// clock follows the browser's time zone. Go's own keeps the offset that it saw at its start.
type clock struct{}

func (clock) Now() time.Time {
	minutesWest := js.Global().Get("Date").New().Call("getTimezoneOffset").Int()
	return time.Now().In(time.FixedZone("", -60*minutesWest))
}

func (clock) AfterFunc(d time.Duration, f func()) (stop func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}
