package browser

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"bobbin/internal/build"
)

var scratch string

var givenExtension = flag.String("extension", "", "test the unpacked extension in this `folder`, and do not build one")

// Main runs a package's tests and then removes their build. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "bobbin-build-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// Scratch is a folder for what a package's tests build once and share.
func Scratch() string { return scratch }

// Built is the folder of the built extension, which no test may change.
func Built(t testing.TB) string {
	t.Helper()
	dir, err := builtExtension()
	must(t, err)
	return dir
}

// builtExtension builds inside the first test that needs it, since only files
// that are read during a test count against go test's cached result.
var builtExtension = sync.OnceValues(func() (string, error) {
	if *givenExtension != "" {
		return *givenExtension, nil
	}
	checkout, err := build.Find(context.Background())
	if err != nil {
		return "", err
	}
	// The compiler is another process, so the cache does not see what it reads.
	for _, sources := range []string{"shared", "wasm"} {
		if err := filepath.WalkDir(checkout.Path(sources), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	dir := filepath.Join(scratch, "extension")
	return dir, checkout.Extension(context.Background(), dir)
})
