// Package modules runs programs on the Modules port, under limits that are the same in every host.
package modules

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// Program is a WASI command or, without Wasm, JavaScript.
type Program struct {
	Wasm   []byte
	Script string
}

// Limits bound a program. Time counts only while it runs, and Output is for each run.
type Limits struct {
	Time           time.Duration
	Memory, Output int
}

const (
	// stackBytes is what QuickJS can use before a browser's worker runs out of stack itself.
	stackBytes = 192 << 10
	causeBytes = 2000
)

// Process is a program that has been started.
type Process struct {
	instance       port.Instance
	clock          port.Clock
	limits         Limits
	spent          time.Duration
	stdout, stderr *buffer
}

// Start readies a program. A script is as port.Module has it.
func Start(ctx context.Context, host port.Modules, clock port.Clock, program Program, limits Limits) (*Process, error) {
	if host == nil || (program.Wasm == nil && !host.RunsScripts()) {
		return nil, api.Errorf(api.Unavailable, "this build of Bobbin has no runtime for it")
	}
	p := &Process{clock: clock, limits: limits, stdout: &buffer{most: limits.Output}, stderr: &buffer{most: causeBytes}}
	module := port.Module{Script: program.Script, HeapBytes: limits.Memory, StackBytes: stackBytes, Stdout: p.stdout, Stderr: p.stderr}
	var err error
	if program.Wasm != nil {
		if module.Wasm, err = confine(program.Wasm, int64(limits.Memory)); err != nil {
			return nil, err
		}
		digest := sha256.Sum256(module.Wasm)
		module.Digest = hex.EncodeToString(digest[:])
	}
	switch p.instance, err = host.Start(ctx, module); {
	case err == nil:
		return p, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, api.Errorf(api.Invalid, "it could not be started: %w", err)
}

// Close ends the process.
func (p *Process) Close() { p.instance.Close() }

// Run gives the program one input, and returns what it wrote, even if it then failed.
// The error is ctx's, or an api.Error that names the cause. No Run may follow one.
func (p *Process) Run(ctx context.Context, input []byte) ([]byte, error) {
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	p.stdout.take(func() { end(api.Errorf(api.Limit, "it wrote more than its limit of %s", size(p.limits.Output))) })
	began := p.clock.Now()
	stop := p.clock.AfterFunc(p.limits.Time-p.spent, func() {
		end(api.Errorf(api.Limit, "it ran for more than its time limit of %g s, as an endless loop would", p.limits.Time.Seconds()))
	})
	code, err := p.instance.Run(running, input)
	stop()
	p.spent += max(p.clock.Now().Sub(began), 0)
	output, said := p.stdout.take(nil), strings.TrimSpace(strings.ToValidUTF8(string(p.stderr.take(nil)), "?"))
	switch {
	case ctx.Err() != nil:
		return output, ctx.Err()
	case running.Err() != nil:
		return output, context.Cause(running)
	case errors.Is(err, port.ErrStackOverflow):
		return output, errTooDeep
	case err != nil:
		return output, p.Explain(strings.TrimSpace(err.Error() + "\n" + said))
	case code != 0:
		return output, p.Explain(strings.TrimSpace("exit code " + strconv.Itoa(code) + "\n" + said))
	}
	return output, nil
}

var errTooDeep = api.Errorf(api.Limit, "its recursion is too deep for the stack")

// Explain tells a limit from a fault of the program's own, by the words that QuickJS and Go's runtime have for it.
func (p *Process) Explain(failure string) error {
	switch {
	case strings.Contains(failure, "out of memory"):
		return api.Errorf(api.Limit, "it ran out of memory, at its limit of %s", size(p.limits.Memory))
	case strings.Contains(failure, "Maximum call stack size exceeded"), strings.Contains(failure, "stack overflow"):
		return errTooDeep
	}
	return api.Errorf(api.Invalid, "it failed with %s", transcript.Clip(failure, causeBytes))
}

// buffer keeps the first bytes that are written to it.
type buffer struct {
	mu       sync.Mutex
	data     []byte
	most     int
	overflow func()
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	room := b.most - len(b.data)
	if b.data = append(b.data, data[:min(len(data), room)]...); len(data) > room && b.overflow != nil {
		b.overflow()
	}
	return len(data), nil
}

// take empties the buffer, and says what to do when it is next full.
func (b *buffer) take(overflow func()) (data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	data, b.data, b.overflow = b.data, nil, overflow
	return data
}

func size(bytes int) string {
	if bytes < 1<<20 {
		return strconv.Itoa(bytes>>10) + " KiB"
	}
	return strconv.Itoa(bytes>>20) + " MiB"
}
