// Package modules is the Modules port on wazero.
package modules

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"bobbin/shared/engine"
)

// mostPages is 1 GiB, for what QuickJS's own count of its heap misses.
const mostPages = 1 << 14

// Host compiles each module once, and keeps the machine code on disk.
type Host struct {
	quickJS []byte
	open    func() (wazero.Runtime, error)

	mu       sync.Mutex
	compiled map[string]*compilation
}

type compilation struct {
	done   chan struct{}
	module wazero.CompiledModule
	err    error
}

// New does nothing until a module is started. With an empty quickJS, it runs no scripts.
func New(quickJS []byte, cacheDir string) *Host {
	return &Host{quickJS: quickJS, compiled: map[string]*compilation{}, open: sync.OnceValues(func() (wazero.Runtime, error) {
		ctx := context.Background()
		config := wazero.NewRuntimeConfig().WithCloseOnContextDone(true).WithMemoryLimitPages(mostPages).WithDebugInfoEnabled(false)
		// Without a cache, as on a full disk, modules only start more slowly.
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			config = config.WithCompilationCache(cache)
		}
		runtime := wazero.NewRuntimeWithConfig(ctx, config)
		_, err := wasi_snapshot_preview1.Instantiate(ctx, runtime)
		return runtime, errors.Join(err, addQuickJSImports(ctx, runtime))
	})}
}

// RunsScripts implements engine.Modules.
func (h *Host) RunsScripts() bool { return len(h.quickJS) > 0 }

// Start implements engine.Modules.
func (h *Host) Start(ctx context.Context, module engine.Module) (engine.Instance, error) {
	runtime, err := h.open()
	if err != nil {
		return nil, err
	}
	if module.Wasm == nil {
		compiled, err := h.compile(ctx, runtime, "quickjs", h.quickJS)
		if err != nil {
			return nil, err
		}
		return startScript(ctx, runtime, compiled, module)
	}
	compiled, err := h.compile(ctx, runtime, module.Digest, module.Wasm)
	return &command{runtime: runtime, compiled: compiled, module: module}, err
}

// compile lets a compilation finish when ctx ends, since it cannot be stopped and others may want it.
func (h *Host) compile(ctx context.Context, runtime wazero.Runtime, name string, wasm []byte) (wazero.CompiledModule, error) {
	h.mu.Lock()
	c := h.compiled[name]
	if c == nil {
		c = &compilation{done: make(chan struct{})}
		h.compiled[name] = c
		go func() {
			defer close(c.done)
			defer func() {
				if fault := recover(); fault != nil {
					c.err = fmt.Errorf("the compiler failed: %v", fault)
				}
				if c.err != nil {
					h.mu.Lock()
					defer h.mu.Unlock()
					delete(h.compiled, name)
				}
			}()
			c.module, c.err = runtime.CompileModule(context.WithoutCancel(ctx), wasm)
		}()
	}
	h.mu.Unlock()
	select {
	case <-c.done:
		return c.module, c.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close frees the machine code. Every instance must have been closed.
func (h *Host) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var errs []error
	for name, c := range h.compiled {
		select {
		case <-c.done:
			errs = append(errs, c.module.Close(context.Background()))
			delete(h.compiled, name)
		default:
		}
	}
	return errors.Join(errs...)
}

// sealed gives a module the time and randomness. It has no name, so that many can run at once and none can import another.
func sealed() wazero.ModuleConfig {
	return wazero.NewModuleConfig().WithName("").WithSysWalltime().WithSysNanotime().WithRandSource(rand.Reader)
}

type command struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	module   engine.Module
}

func (c *command) Run(ctx context.Context, input []byte) (int, error) {
	config := sealed().WithArgs("module").WithStdin(bytes.NewReader(input)).WithStdout(c.module.Stdout).WithStderr(c.module.Stderr).
		WithNanosleep(func(nanos int64) {
			select {
			case <-time.After(time.Duration(nanos)):
			case <-ctx.Done():
			}
		})
	instance, err := c.runtime.InstantiateModule(ctx, c.compiled, config)
	if err == nil {
		return 0, instance.Close(ctx)
	}
	if exit, is := errors.AsType[*sys.ExitError](err); is && ctx.Err() == nil {
		return int(exit.ExitCode()), nil
	}
	return 0, failure(ctx, err)
}

func (*command) Close() {}

// failure leaves out wazero's stack trace.
func failure(ctx context.Context, err error) error {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case strings.HasSuffix(cause, "stack overflow"):
		return engine.ErrStackOverflow
	}
	return errors.New(cause)
}
