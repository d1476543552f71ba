package engine_test

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

// rig is an engine on a disk in memory, whose files a test can reach.
type rig struct {
	testing.TB
	*engine.Engine
	disk    *crashdisk.Disk
	model   *enginetest.Model
	pages   *pages
	modules engine.Modules
}

type files = map[string][]byte

func done(enginetest.Request) enginetest.Reply { return enginetest.Say("Done.") }

// openRig starts an engine on a copy of some files. Its model says "Done." until it is given a script.
func openRig(t testing.TB, stored files) *rig {
	t.Helper()
	r := &rig{TB: t, disk: crashdisk.Holding(stored), pages: &pages{}}
	r.model = enginetest.NewModel(done)
	r.start()
	return r
}

func (r *rig) start() {
	r.Helper()
	opened, err := engine.Open(engine.Ports{Disk: r.disk, HTTP: r.model, App: r.pages, Modules: r.modules}, nil)
	r.must(err)
	r.Engine = opened
	r.Cleanup(func() { _ = opened.Close() }) // Its disk may be failing.
}

// closed ends the engine, and returns its files.
func (r *rig) closed() files {
	r.Helper()
	r.must(r.Close())
	return r.disk.Files()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func do[P, R any](r *rig, method api.Method[P, R], params P) R {
	r.Helper()
	result, err := method.Call(r.Context(), r, params)
	if err != nil {
		r.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

func refuse[P, R any](r *rig, kind api.ErrorKind, says string, method api.Method[P, R], params P) {
	r.Helper()
	if _, err := method.Call(r.Context(), r, params); api.KindOf(err) != kind || !strings.Contains(err.Error(), says) {
		r.Fatalf("%s gave %q: %v, want %q with %q", method.Name, api.KindOf(err), err, kind, says)
	}
}

func same[T any](r *rig, what string, got, want T) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		r.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, gotJSON, wantJSON)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("timed out waiting for %s", what)
		}
	}
}

func (r *rig) get(id string) api.Thread {
	r.Helper()
	return do(r, api.ThreadsGet, api.ThreadRef{Thread: id})
}

func (r *rig) rest(id string) (thread api.Thread) {
	r.Helper()
	r.eventually("the turn to end", func() bool {
		thread = r.get(id)
		return thread.Status != api.StatusRunning
	})
	return thread
}

func (r *rig) ask(id, text string) api.Thread {
	r.Helper()
	do(r, api.TurnSend, api.SendParams{Thread: id, Text: text})
	return r.rest(id)
}

// titled finds a thread in the list.
func (r *rig) titled(title string) api.ThreadSummary {
	r.Helper()
	threads := do(r, api.ThreadsList, api.Empty{}).Threads
	at := slices.IndexFunc(threads, func(t api.ThreadSummary) bool { return t.Title == title })
	if at < 0 {
		r.Fatalf("%q is not among %+v", title, threads)
	}
	return threads[at]
}

// line is each message as its role and its text, or a result's outcome.
func (r *rig) line(id string) (line []string) {
	r.Helper()
	for _, message := range do(r, api.MessagesList, api.MessagesParams{Thread: id, Limit: 1000}).Messages {
		text := message.Text()
		if message.Role == transcript.RoleTool {
			text = string(message.Blocks[0].Result.Outcome)
		}
		line = append(line, string(message.Role)+": "+text)
	}
	return line
}

func (r *rig) contents(id string) files {
	r.Helper()
	contents := files{}
	for _, file := range do(r, api.FilesList, api.FilesParams{Thread: id}).Files {
		contents[file.Path] = do(r, api.FilesRead, api.ReadParams{Thread: id, Path: file.Path}).Data
	}
	return contents
}

func (r *rig) findings(id string) []api.Finding {
	r.Helper()
	return do(r, api.StorageCheck, api.CheckParams{Thread: id}).Findings
}

func (r *rig) wantSound(id string) {
	r.Helper()
	same(r, "the findings", r.findings(id), []api.Finding{})
}

func (r *rig) export(id string, format api.ExportFormat) (content []byte, warning string, err error) {
	download, err := api.ThreadsExport.Call(r.Context(), r, api.ExportParams{Thread: id, Format: format})
	var part api.TransferRange
	for err == nil && !part.Done {
		part, err = api.TransfersRead.Call(r.Context(), r, api.TransferRead{Transfer: download.Transfer, Offset: int64(len(content))})
		content = append(content, part.Data...)
	}
	return content, part.Warning, err
}

func (r *rig) upload(content []byte) api.ImportParams {
	r.Helper()
	return api.ImportParams{Transfer: do(r, api.TransfersWrite, api.TransferWrite{Data: append([]byte{}, content...)}).Transfer}
}

// pages is an App whose steps succeed, but for one that types "lost".
type pages struct {
	mending bool
	result  string
	typed   []string
	// entitled counts the steps that came with a shared tab or an approval.
	entitled int
	// during, if set, runs in each step.
	during func()
}

func (*pages) Tools() []string { return []string{"page_act"} }

func (*pages) Fence(context.Context, string, int64) error { return nil }

func (p *pages) Call(_ context.Context, call engine.AppCall) (transcript.Report, error) {
	var args struct{ Step struct{ Text string } }
	err := json.Unmarshal(call.Args, &args)
	if p.during != nil {
		p.during()
	}
	if call.Shared != nil || call.Approval != "" {
		p.entitled++
	}
	if p.typed = append(p.typed, args.Step.Text); args.Step.Text == "lost" && !p.mending {
		return transcript.Reportf(transcript.OutcomeUnknown, "The tab went away."), err
	}
	return transcript.Reportf(transcript.OutcomeOK, "Typed.%s", p.result), err
}
