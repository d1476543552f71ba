package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/storage"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// The permission that lifts the quota is also what exempts an origin from eviction.
func TestQuotaDoesNotApply(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	e := b.Connect()
	origin := strings.TrimSuffix(b.URL(""), "/")
	browser.Send(e.Page, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: origin, QuotaSize: new(1.0)})
	model := enginetest.NewModel(workStep)
	e.WaitStatus(startScripted(e, connectScripted(t, e, model)), api.StatusIdle)
	e.Page.WaitFor(`navigator.storage.estimate().then(({ usage, quota }) => usage > quota)`)
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	b := launchOnSmallDisk(t)
	e, gate := b.Connect(), enginetest.NewGate()
	long := strings.Repeat("More than the log has room for. ", 20_000)
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Reply{Text: []string{long}, Hold: gate}, enginetest.Say("Again.")))
	connection := connectScripted(t, e, model)
	thread := startScripted(e, connection)
	awaitSignal(t, "the request", gate.Reached())

	ballast := fillDisk(t, b.Profile())
	gate.Open()
	told := e.WaitEvent(func(event api.Event) bool { return event.State != nil && event.State.Problem != nil })
	if problem := told.State.Problem; problem.Kind != api.Unavailable || !strings.Contains(problem.Message, "full") {
		t.Errorf("The problem is %s: %s", problem.Kind, problem.Message)
	}
	// The browser and the failed commit may each have freed some room since.
	fillDisk(t, b.Profile())
	_, err := api.ThreadsCreate.Call(context.Background(), e, api.CreateParams{Connection: connection.ID, Model: enginetest.ModelName})
	if api.KindOf(err) != api.Unavailable || !strings.Contains(err.Error(), "full") {
		t.Errorf("threads.create gave %s: %v", api.KindOf(err), err)
	}

	if err := os.Remove(ballast); err != nil {
		t.Fatal(err)
	}
	if problem := e.WaitStatus(thread, api.StatusIdle).Problem; problem != nil {
		t.Errorf("The problem stayed: %v", problem)
	}
	b.Kill()
	b.Start()
	e = b.Connect()
	wantLastText(t, e, thread, long)
	wantRequests(t, model, 1)
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)
}

// launchOnSmallDisk puts the profile on a tmpfs, since no quota can make the extension's storage full.
func launchOnSmallDisk(t *testing.T) *browser.Browser {
	t.Helper()
	b := browser.Launch(t)
	b.Kill()
	if err := build.Quietly(exec.Command("mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", b.Profile())); err != nil {
		t.Skipf("This needs Linux and the right to mount a tmpfs: %v", err)
	}
	t.Cleanup(func() {
		b.Kill()
		if err := build.Quietly(exec.Command("umount", "--lazy", b.Profile())); err != nil {
			t.Error(err)
		}
	})
	b.Start()
	return b
}

// fillDisk writes a file in dir until there is no room, and returns its path.
func fillDisk(t *testing.T, dir string) string {
	t.Helper()
	path := filepath.Join(dir, "ballast")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		defer file.Close()
		_, err = file.Write(make([]byte, 96<<20))
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("Filling the disk gave %v.", err)
	}
	return path
}
