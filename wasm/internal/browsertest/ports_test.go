//go:build js && wasm

// Package browsertest holds the tests that need a browser's worker. The e2e tests
// build them, and run them through worker.ts.
package browsertest

import (
	"testing"

	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/wasm/internal/fetch"
	"bobbin/wasm/internal/jsbridge"
	"bobbin/wasm/internal/opfs"
	"bobbin/wasm/internal/workers"
)

func needWorker(t *testing.T) {
	t.Helper()
	if jsbridge.Host.IsUndefined() {
		t.Skip("Runs in Chromium, from the e2e tests.")
	}
}

func TestDisk(t *testing.T) {
	needWorker(t)
	enginetest.Disk(t, func(t *testing.T) engine.Disk {
		if _, err := jsbridge.Await(t.Context(), jsbridge.Host.Call("emptyDisk")); err != nil {
			t.Fatal(err)
		}
		return opfs.New(jsbridge.Host.Get("disk"))
	})
}

func TestHTTP(t *testing.T) {
	needWorker(t)
	enginetest.HTTP(t, enginetest.HTTPFixture{
		Server: jsbridge.Host.Get("server").String(),
		Closed: jsbridge.Host.Get("closed").String(),
		Open: func(_ *testing.T, connection, origin, key string) engine.HTTP {
			return fetch.New(jsbridge.Host.Call("http", connection, origin, key))
		},
	})
}

func TestModules(t *testing.T) {
	needWorker(t)
	command, err := jsbridge.Await(t.Context(), jsbridge.Host.Call("load", "command.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	enginetest.Modules(t, workers.New(jsbridge.Host.Get("modules")), jsbridge.ToBytes(command))
}

// TestOverflow never returns: its host must see the program end.
func TestOverflow(t *testing.T) {
	needWorker(t)
	if _, err := opfs.New(jsbridge.Host.Get("disk")).List(); err != nil {
		t.Fatal(err)
	}
	t.Errorf("The stack held %d calls.", descend(1_000_000))
}

func descend(levels int) int {
	if levels == 0 {
		return 0
	}
	return descend(levels-1) + 1
}
