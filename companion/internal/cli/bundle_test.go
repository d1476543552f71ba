package cli_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/companion/native"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// seed makes a folder with one thread. Its two files are random, so its bundle takes several ranges.
func seed(t *testing.T) (dir, thread string, files []api.FileInfo) {
	t.Helper()
	dir = t.TempDir()
	model := enginetest.NewModel(func(enginetest.Request) enginetest.Reply { return enginetest.Say("Grüße zurück.") })
	inside(t, dir, func(engine api.Caller) {
		call(t, engine, api.ConnectionsPut, api.Connection{ID: "main", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model) + "/v1"})
		thread = call(t, engine, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: enginetest.ModelName, Title: "Greeting"}).ID
		random, content := rand.NewChaCha8([32]byte{}), make([]byte, 3<<20)
		for _, path := range []string{"a.bin", "b.bin"} {
			_, _ = random.Read(content)
			files = append(files, call(t, engine, api.FilesWrite, api.WriteParams{Thread: thread, Path: path, Data: &content}))
		}
		call(t, engine, api.TurnSend, api.SendParams{Thread: thread, Text: "Grüße!"})
		for call(t, engine, api.ThreadsGet, api.ThreadRef{Thread: thread}).Status == api.StatusRunning {
			time.Sleep(10 * time.Millisecond)
		}
	})
	return dir, thread, files
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func TestExportThenImport(t *testing.T) {
	source, thread, files := seed(t)
	bundle, target := filepath.Join(t.TempDir(), "my thread.bobbin"), filepath.Join(t.TempDir(), "new")
	if output := succeed(t, source, "export", thread, bundle); output != "" {
		t.Errorf("export printed %q", output)
	}
	imported := strings.TrimSuffix(succeed(t, target, "import", bundle), "\n")
	inside(t, target, func(engine api.Caller) {
		if got := call(t, engine, api.FilesList, api.FilesParams{Thread: imported}).Files; !slices.Equal(got, files) {
			t.Errorf("files = %v, want %v", got, files)
		}
	})

	markdown := filepath.Join(t.TempDir(), "thread.md")
	succeed(t, target, "export", "--markdown", imported, markdown)
	if text := string(read(t, markdown)); !strings.Contains(text, "Grüße!") || !strings.Contains(text, "Grüße zurück.") {
		t.Errorf("the Markdown lacks a message:\n%s", text)
	}

	whole := read(t, bundle)
	for _, content := range [][]byte{nil, whole[:len(whole)-1], read(t, markdown)} {
		must(t, os.WriteFile(bundle, content, 0o600))
		fail(t, target, bundle, "import", bundle)
	}
	if output := succeed(t, target, "check"); output != "Checked 1 thread and found no fault.\n" {
		t.Errorf("after the refused imports, check printed %q", output)
	}
}

func TestAFailedCommandLeavesNothingBehind(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	succeed(t, dir, "api")
	earlier, missing := filepath.Join(out, "earlier.bobbin"), filepath.Join(out, "missing")
	must(t, os.WriteFile(earlier, []byte("kept"), 0o600))

	fail(t, dir, "no-such-thread", "export", "no-such-thread", earlier)
	fail(t, dir, "not a regular file", "export", "thread", out)
	fail(t, dir, "the folder for", "export", "thread", filepath.Join(missing, "a.bobbin"))
	fail(t, missing, "check --dir", "check")
	fail(t, missing, "a.bobbin", "import", filepath.Join(out, "a.bobbin"))
	fail(t, earlier, "cannot be used", "api")

	entries, err := os.ReadDir(out)
	if err != nil || len(entries) != 1 || string(read(t, earlier)) != "kept" {
		t.Errorf("the folder holds %v, %v; want only the earlier file, unchanged", entries, err)
	}
}

func TestCheckNamesADamagedThread(t *testing.T) {
	dir, thread, _ := seed(t)
	stores, err := filepath.Glob(filepath.Join(dir, "store", "*"+thread+"*.db"))
	if err != nil || len(stores) != 1 {
		t.Fatalf("the thread's stores are %v, %v", stores, err)
	}
	content := read(t, stores[0])
	copy(content[len(content)/2:], bytes.Repeat([]byte("damage"), 1000))
	must(t, os.WriteFile(stores[0], content, 0o600))
	if result := run(t, dir, "", "check"); result.code != 1 || !strings.HasPrefix(result.stdout, thread+": ") {
		t.Errorf("check = %+v, want exit code 1 and the thread's id", result)
	}

	bundle := filepath.Join(t.TempDir(), "rest.bobbin")
	if result := run(t, dir, "", "export", thread, bundle); result.code != 0 || !strings.Contains(result.stderr, "lacks the content of some files") {
		t.Fatalf("export = %+v, want success with a warning", result)
	}
	if !bytes.Equal(read(t, stores[0]), content) {
		t.Error("the damaged store was changed")
	}
	target := t.TempDir()
	imported := strings.TrimSpace(succeed(t, target, "import", bundle))
	succeed(t, target, "check")
	inside(t, target, func(engine api.Caller) {
		if messages := call(t, engine, api.MessagesList, api.MessagesParams{Thread: imported}).Messages; len(messages) != 2 {
			t.Errorf("the recovered messages are %+v", messages)
		}
	})
}

func TestOnlyAPILetsATurnGoOn(t *testing.T) {
	dir, bundle := t.TempDir(), filepath.Join(t.TempDir(), "a.bobbin")
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("Done.")))
	paused, err := native.OpenPaused(dir)
	must(t, err)
	call(t, paused, api.ConnectionsPut, api.Connection{ID: "main", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model) + "/v1"})
	thread := call(t, paused, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: enginetest.ModelName})
	thread = call(t, paused, api.TurnSend, api.SendParams{Thread: thread.ID, Text: "Go."})
	must(t, paused.Close())

	succeed(t, dir, "check")
	succeed(t, dir, "export", thread.ID, bundle)
	succeed(t, dir, "import", bundle)
	requests := len(model.Requests())
	inside(t, dir, func(engine api.Caller) {
		for ; thread.Status == api.StatusRunning; time.Sleep(10 * time.Millisecond) {
			thread = call(t, engine, api.ThreadsGet, api.ThreadRef{Thread: thread.ID})
		}
	})
	if requests > 0 || thread.Status != api.StatusIdle {
		t.Errorf("the commands made %d requests, and the turn then ended as %s", requests, thread.Status)
	}
}
