package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
	"bobbin/shared/api"
)

// browserPlace is the extension, reached over its channel.
type browserPlace struct {
	*browser.Engine
	t       *testing.T
	browser *browser.Browser
}

func (p *browserPlace) crash() {
	p.browser.Kill()
	p.browser.Start()
	p.Engine = p.browser.Connect()
}

func (p *browserPlace) save(thread string) []byte {
	return exported(p.Engine, thread, api.FormatBundle)
}

func (p *browserPlace) load(bundle []byte) (string, error) {
	var sent api.Upload
	for part := range slices.Chunk(bundle, 1<<20) {
		sent = browser.Call(p.Engine, api.TransfersWrite, api.TransferWrite{Transfer: sent.Transfer, Offset: sent.Size, Data: part})
	}
	thread, err := api.ThreadsImport.Call(p.t.Context(), p, api.ImportParams{Transfer: sent.Transfer})
	return thread.ID, err
}

// companionPlace is the built program: bobbin api, which makes way for bobbin export and bobbin import.
type companionPlace struct {
	t            *testing.T
	program, dir string
	running      *exec.Cmd
	requests     io.Writer
	responses    *bufio.Reader
}

func startCompanion(t *testing.T) *companionPlace {
	t.Helper()
	p := &companionPlace{t: t, dir: t.TempDir()}
	checkout, err := build.Find(t.Context())
	p.must(err)
	p.program, err = checkout.Companion(t.Context(), t.TempDir())
	p.must(err)
	p.start()
	t.Cleanup(p.kill)
	return p
}

func (p *companionPlace) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *companionPlace) command(args ...string) *exec.Cmd {
	return exec.CommandContext(p.t.Context(), p.program, append([]string{"--dir", p.dir}, args...)...)
}

func (p *companionPlace) start() {
	p.running = p.command("api")
	in, inErr := p.running.StdinPipe()
	out, outErr := p.running.StdoutPipe()
	p.must(errors.Join(inErr, outErr, p.running.Start()))
	p.requests, p.responses = in, bufio.NewReader(out)
}

func (p *companionPlace) kill() {
	// Both fail only to say that the process is dead.
	_ = p.running.Process.Kill()
	_ = p.running.Wait()
}

func (p *companionPlace) crash() {
	p.kill()
	p.start()
}

// Call implements api.Caller, for one call at a time.
func (p *companionPlace) Call(_ context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	err := json.NewEncoder(p.requests).Encode(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	var response struct{ Result, Error json.RawMessage }
	for err == nil && response.Result == nil && response.Error == nil {
		var line []byte
		if line, err = p.responses.ReadBytes('\n'); err == nil {
			err = json.Unmarshal(line, &response)
		}
	}
	if response.Error != nil {
		err = errors.New(string(response.Error))
	}
	return response.Result, err
}

func (p *companionPlace) run(args ...string) (string, error) {
	p.kill()
	defer p.start()
	output, err := p.command(args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

func (p *companionPlace) save(thread string) []byte {
	path := filepath.Join(p.t.TempDir(), "saved.bobbin")
	_, err := p.run("export", thread, path)
	p.must(err)
	bundle, err := os.ReadFile(path)
	p.must(err)
	return bundle
}

func (p *companionPlace) load(bundle []byte) (string, error) {
	path := filepath.Join(p.t.TempDir(), "loaded.bobbin")
	p.must(os.WriteFile(path, bundle, 0o600))
	return p.run("import", path)
}
