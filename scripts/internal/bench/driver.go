package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// A driver is a scenario's way to its host. Any failure ends the scenario, by a panic with abort.
type driver struct {
	ctx  context.Context
	host host
}

type abort struct{ error }

const (
	connection = "model"
	// wholeHistory is a window that no scenario fills, so no summary shortens what a step works with.
	wholeHistory = 10_000_000
	longestTurn  = 10 * time.Minute
)

func newDriver(ctx context.Context, h host) *driver {
	d := &driver{ctx: ctx, host: h}
	must(h.start(ctx))
	call(d, api.ConnectionsPut, api.Connection{ID: connection, Kind: api.KindChat, BaseURL: h.serve(nil)})
	return d
}

func must(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// require keeps a scenario from measuring something other than what it claims.
func require(holds bool, format string, args ...any) {
	if !holds {
		must(fmt.Errorf(format, args...))
	}
}

func call[P, R any](d *driver, method api.Method[P, R], params P) R {
	result, err := method.Call(d.ctx, d.host, params)
	if err != nil {
		must(fmt.Errorf("%s: %w", method.Name, err))
	}
	return result
}

// restart closes every store, which folds its log into its file.
func (d *driver) restart() {
	must(d.host.stop(d.ctx))
	must(d.host.start(d.ctx))
}

func (d *driver) newThread() string {
	params := api.CreateParams{Connection: connection, Model: enginetest.ModelName, Title: "Benchmark", ContextTokens: wholeHistory}
	return call(d, api.ThreadsCreate, params).ID
}

// turn plays a turn in which the model gives these replies, and then a last word.
func (d *driver) turn(thread string, replies ...enginetest.Reply) {
	// A model keeps every request, so each turn has a new one.
	d.play(thread, enginetest.NewModel(enginetest.Sequence(append(replies, enginetest.Say("Done."))...)))
}

func (d *driver) play(thread string, model *enginetest.Model) {
	d.host.serve(model)
	call(d, api.TurnSend, api.SendParams{Thread: thread, Text: "Go on."})
	ctx, cancel := context.WithTimeout(d.ctx, longestTurn)
	defer cancel()
	must(d.host.awaitRest(ctx, thread))
	ended := call(d, api.ThreadsGet, api.ThreadRef{Thread: thread})
	require(ended.Status == api.StatusIdle, "the turn ended as %s: %s", ended.Status, ended.Reason)
}

// calls is a reply that calls one tool many times.
func calls(count int, tool string, arguments func(at int) any) enginetest.Reply {
	var reply enginetest.Reply
	for at := range count {
		reply.Calls = append(reply.Calls, enginetest.Call(tool, arguments(at)).Calls...)
	}
	return reply
}

// traced returns what the host saw during work.
func (d *driver) traced(work func()) trace {
	_, err := d.host.trace(d.ctx)
	must(err)
	work()
	seen, err := d.host.trace(d.ctx)
	must(err)
	return seen
}

// timed is the milliseconds that the engine took to answer the calls that work makes.
func (d *driver) timed(work func()) (total float64) {
	for _, s := range d.traced(work).Spans {
		if s.Kind == apiCall {
			total += s.End - s.Start
		}
	}
	return total
}

// storedBytes is a thread's size on disk, with its store closed.
func (d *driver) storedBytes(thread string) int64 {
	d.restart()
	for _, usage := range call(d, api.StorageUsage, api.Empty{}).Threads {
		if usage.Thread == thread {
			return usage.Bytes
		}
	}
	panic(abort{errors.New("storage.usage does not list the thread")})
}

// upload writes a file in the largest ranges that the API takes.
func (d *driver) upload(thread, path string, content io.Reader) {
	var sent api.Upload
	for buffer := make([]byte, api.MaxRangeBytes); ; {
		n, _ := io.ReadFull(content, buffer)
		if n == 0 {
			call(d, api.FilesWrite, api.WriteParams{Thread: thread, Path: path, Transfer: sent.Transfer})
			return
		}
		sent = call(d, api.TransfersWrite, api.TransferWrite{Transfer: sent.Transfer, Offset: sent.Size, Data: buffer[:n]})
	}
}

// flushes reports whether the span is a flush of a thread's store: its database or its log.
func (s span) flushes(thread string) bool {
	return s.Kind == fileFlush && strings.Contains(s.File, thread)
}
