package bench

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"bobbin/companion/native"
	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

// nativeHost runs the engine in this process, on the companion's Disk. Its model answers in process.
type nativeHost struct {
	dir    string
	began  time.Time
	engine *engine.Engine
	model  *enginetest.Model

	mu   sync.Mutex
	seen trace
	// running holds a channel for each running thread, which closes when it rests.
	running map[string]chan struct{}
}

func newNativeHost(scratch, folder string) (host, error) {
	h := &nativeHost{dir: filepath.Join(scratch, folder), began: time.Now(), running: map[string]chan struct{}{}}
	// What earlier scenarios left must not count as room for this one.
	debug.FreeOSMemory()
	return h, os.Mkdir(h.dir, 0o700)
}

func (h *nativeHost) start(context.Context) (err error) {
	h.engine, err = engine.Open(engine.Ports{Disk: watchedDisk{native.Disk(h.dir), h}, HTTP: h, App: pageReader{h}}, h.hear)
	return err
}

func (h *nativeHost) stop(context.Context) error {
	if h.engine == nil {
		return nil
	}
	return h.engine.Close()
}

func (h *nativeHost) serve(model *enginetest.Model) string {
	h.model = model
	return "http://model.invalid/v1"
}

func (h *nativeHost) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	defer h.watch(modelRequest, "")()
	return h.model.Do(ctx, request)
}

func (h *nativeHost) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	defer h.noteMemory()
	defer h.watch(apiCall, "")()
	return h.engine.Call(ctx, method, params)
}

func (h *nativeHost) hear(event api.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if event.Status == api.StatusRunning {
		h.running[event.Thread] = make(chan struct{})
	} else if rested := h.running[event.Thread]; rested != nil && event.Status != "" {
		close(rested)
		delete(h.running, event.Thread)
	}
}

func (h *nativeHost) awaitRest(ctx context.Context, thread string) error {
	h.mu.Lock()
	rested := h.running[thread]
	h.mu.Unlock()
	if rested != nil {
		select {
		case <-rested:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (h *nativeHost) trace(context.Context) (trace, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	seen := h.seen
	h.seen.Spans = nil
	return seen, nil
}

// watch begins a span, and returns the function that ends it.
func (h *nativeHost) watch(kind spanKind, file string) func() {
	now := func() float64 { return time.Since(h.began).Seconds() * 1000 }
	start := now()
	return func() {
		ended := span{Kind: kind, File: file, Start: start, End: now()}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.seen.Spans = append(h.seen.Spans, ended)
	}
}

// noteMemory counts the whole process, and so the benchmark's own buffers too.
func (h *nativeHost) noteMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.seen.Memory = max(h.seen.Memory, int64(samples[0].Value.Uint64()-samples[1].Value.Uint64()))
}

type watchedDisk struct {
	engine.Disk
	host *nativeHost
}

func (d watchedDisk) Open(name string, create bool) (engine.File, error) {
	file, err := d.Disk.Open(name, create)
	if err != nil {
		return nil, err
	}
	return watchedFile{file, name, d.host}, nil
}

type watchedFile struct {
	engine.File
	name string
	host *nativeHost
}

func (f watchedFile) Sync() error {
	defer f.host.watch(fileFlush, f.name)()
	return f.File.Sync()
}

type pageReader struct{ host *nativeHost }

func (pageReader) Tools() []string { return []string{"page_read"} }

func (r pageReader) Call(context.Context, engine.AppCall) (transcript.Report, error) {
	defer r.host.watch(toolCall, "")()
	return transcript.Report{Outcome: transcript.OutcomeOK, Text: pageText}, nil
}

func (pageReader) Fence(context.Context, string, int64) error { return nil }
