package port

import (
	"context"
	"errors"
	"io"
)

// Modules runs WebAssembly that has no files, network or environment: only its input, its output, a clock and randomness.
type Modules interface {
	// RunsScripts reports whether the host has QuickJS.
	RunsScripts() bool
	// Start readies a module, and runs none of its code.
	Start(ctx context.Context, module Module) (Instance, error)
}

// Module is a WASI command or, without Wasm, a script for QuickJS.
type Module struct {
	// Wasm already has its limits written into it. Digest names it, for a cache of compilations.
	Wasm   []byte
	Digest string

	// Script evaluates to a function (input, write). Each is text, and write goes to Stdout. If the function has
	// a method rejected, that hears (promise, reason, handled) when a rejected promise lacks a handler, and when it gains one.
	Script string
	// HeapBytes and StackBytes are QuickJS's own limits, which a script meets as exceptions.
	HeapBytes, StackBytes int

	Stdout, Stderr io.Writer
}

// Instance is a module that is ready. It is for one goroutine.
type Instance interface {
	// Run runs a command, once, with input as its standard input. It calls a script's function, as often as
	// wanted, and then runs every promise job. When ctx ends, the module is ended at once, whatever it is doing.
	// Any error but ctx's and ErrStackOverflow is a trap or an uncaught exception. No Run may follow an error.
	Run(ctx context.Context, input []byte) (exitCode int, err error)
	// Close frees it. Nothing is written afterwards.
	Close()
}

// ErrStackOverflow is wrapped by the error of a Run that has used up the host's stack.
var ErrStackOverflow = errors.New("stack overflow")
