package build

import (
	"context"
	"errors"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

const quickJS = "node_modules/quickjs-wasi/quickjs.wasm"

// QuickJS returns the path of quickjs.wasm, which it installs if need be.
func (c Checkout) QuickJS(ctx context.Context) (string, error) {
	return c.Path(quickJS), c.InstallPackages(ctx)
}

// moduleWorker writes what the browser's Modules port loads.
func (c Checkout) moduleWorker(dir string) error {
	return errors.Join(c.bundle(dir, esbuild.FormatESModule, entry("wasm/embed/module-worker.ts", "module-worker")), c.copyInto(dir, quickJS))
}

// WASI builds a Go package as a WASI command.
func (c Checkout) WASI(ctx context.Context, pkg, output string) error {
	return c.Compile(ctx, []string{"GOOS=wasip1", "GOARCH=wasm"}, pkg, output)
}
