// Package lazy keeps work out of the engine's start.
package lazy

import (
	"regexp"
	"runtime"
	"sync"
)

// Pattern gives a compiled regular expression.
type Pattern func() *regexp.Regexp

// Regexp compiles a pattern at its first use in wasm, where each takes about a millisecond.
// Elsewhere it does so at once, so that a mistake in any pattern fails every test.
//
//go:noinline
func Regexp(pattern string) Pattern {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if runtime.GOOS != "js" {
		compiled()
	}
	return compiled
}
