package modules_test

import (
	"os"
	"path/filepath"
	"testing"

	"bobbin/internal/build"
	"bobbin/internal/modules/modulestest"
	"bobbin/shared/enginetest"
)

func TestContract(t *testing.T) {
	checkout, err := build.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "command.wasm")
	if err := checkout.WASI(t.Context(), enginetest.ModulesCommand, path); err != nil {
		t.Fatal(err)
	}
	command, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	enginetest.Modules(t, modulestest.Open(t), command)
}
