package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
	"bobbin/internal/portserver"
	"bobbin/shared/enginetest"
)

// TestPorts runs wasm/internal/browsertest in a worker of the extension, under its CSP and request rule.
func TestPorts(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	checkout, err := build.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := checkout.Module("wasm/internal/browsertest/worker.ts", b.ExtensionDir(), "browsertest"); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(b.ExtensionDir(), "browsertest.wasm")
	compile := checkout.Command(t.Context(), build.WasmEnv, "go", "test", "-c", "-vet=off", "-o", program, "./wasm/internal/browsertest")
	if err := build.Quietly(compile); err != nil {
		t.Fatal(err)
	}
	if err := checkout.WASI(t.Context(), enginetest.ModulesCommand, filepath.Join(b.ExtensionDir(), "command.wasm")); err != nil {
		t.Fatal(err)
	}
	page, fixture := b.Connect().Page, portserver.Start(t)

	for _, test := range []struct{ name, end, output string }{
		{"Disk", "0", "--- PASS: TestDisk ("},
		{"HTTP", "0", "--- PASS: TestHTTP ("},
		{"Modules", "0", "--- PASS: TestModules ("},
		{"Overflow", "RangeError", "=== RUN   TestOverflow"},
	} {
		t.Run(test.name, func(t *testing.T) {
			order := map[string]string{"test": "Test" + test.name, "server": fixture.Server, "closed": fixture.Closed}
			ran := browser.Eval[struct{ End, Output string }](page.With(t), `new Promise((resolve) => {
				const worker = new Worker("browsertest.js", { type: "module" });
				worker.onmessage = ({ data }) => resolve(data, worker.terminate());
				worker.postMessage(`+browser.Literal(order)+`);
			})`)
			if !strings.HasPrefix(ran.End, test.end) || !strings.Contains(ran.Output, test.output) {
				t.Errorf("It ended with %s, want %s:\n%s", ran.End, test.end, ran.Output)
			}
		})
	}
}
