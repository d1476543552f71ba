// Package modulestest gives native tests the real Modules port.
package modulestest

import (
	"context"
	"os"
	"runtime"
	"sync"
	"testing"

	"bobbin/internal/build"
	"bobbin/internal/modules"
	"bobbin/shared/engine"
)

// Open returns the one host of this process, which has QuickJS.
func Open(t testing.TB) engine.Modules {
	t.Helper()
	if runtime.GOOS == "js" {
		t.Skip("Needs wazero's compiler.")
	}
	host, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return host
}

var shared = sync.OnceValues(func() (host *modules.Host, err error) {
	ctx := context.Background()
	checkout, err := build.Find(ctx)
	if err != nil {
		return nil, err
	}
	path, err := checkout.QuickJS(ctx)
	if err != nil {
		return nil, err
	}
	quickJS, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	err = build.WithCache(ctx, "compiled", func(dir string) error {
		host = modules.New(quickJS, dir)
		return nil
	})
	return host, err
})
