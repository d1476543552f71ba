package build_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"bobbin/internal/build"
)

// staticImport matches the minified forms of `import "./x.js"` and `import … from "./x.js"`, but not `import("./x.js")`.
var staticImport = regexp.MustCompile(`(?:\bimport|\bfrom)"(\.[^"]+\.js)"`)

// The first script is panel.js with every chunk that must load before it runs.
func TestThePanelsFirstScriptIsSmall(t *testing.T) {
	const mostBytes = 150_000
	checkout, err := build.Find(t.Context())
	if err == nil {
		err = checkout.InstallPackages(t.Context())
	}
	dir := t.TempDir()
	if err == nil {
		err = errors.Join(checkout.Panel(dir), checkout.Polyfill(dir, "panel.js"))
	}
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	seen := map[string]bool{}
	for waiting := []string{filepath.Join(dir, "panel.js")}; len(waiting) > 0; waiting = waiting[1:] {
		if seen[waiting[0]] {
			continue
		}
		seen[waiting[0]] = true
		script, err := os.ReadFile(waiting[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range staticImport.FindAllSubmatch(script, -1) {
			waiting = append(waiting, filepath.Join(filepath.Dir(waiting[0]), string(found[1])))
		}
		zipper := gzip.NewWriter(&zipped)
		_, _ = zipper.Write(script)
		_ = zipper.Close()
	}
	t.Logf("The first script is %d bytes gzipped, in %d files.", zipped.Len(), len(seen))
	if zipped.Len() > mostBytes || len(seen) == 1 {
		t.Errorf("It must be at most %d bytes, and shares code with the parts that load later.", mostBytes)
	}
}
