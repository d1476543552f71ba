package provider

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// mayPass reports whether the status and headers allow another attempt.
func (a answer) mayPass() bool {
	if advice, err := strconv.ParseBool(a.header["x-should-retry"]); err == nil {
		return advice
	}
	// 501 and 505 say what the server cannot do at all.
	return a.status == 408 || a.status == 409 || a.status == 429 || a.status >= 500 && a.status != 501 && a.status != 505
}

// retryAfter is the wait that the server asked for, in milliseconds, or zero.
func (a answer) retryAfter() int64 {
	if milliseconds, ok := positive(a.header["retry-after-ms"]); ok {
		return boundWait(milliseconds)
	}
	if seconds, ok := positive(a.header["retry-after"]); ok {
		return boundWait(seconds * 1000)
	}
	until, err := time.Parse(time.RFC1123, strings.TrimSpace(a.header["retry-after"]))
	if err != nil {
		return 0
	}
	return boundWait(float64(until.Sub(a.now).Milliseconds()))
}

func positive(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && value > 0
}

// boundWait keeps an absurd wait from overflowing a duration.
func boundWait(milliseconds float64) int64 {
	const week = 7 * 24 * 60 * 60 * 1000
	return int64(math.Ceil(min(max(milliseconds, 0), week)))
}
