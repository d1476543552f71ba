package build

import (
	"os"
	"path/filepath"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// OldestChromium is the manifest's minimum_chrome_version. Newer syntax and CSS nesting are rewritten for it.
const OldestChromium = "116"

// Polyfill writes polyfills.js into dir, and makes it the first import of the named modules there.
// An import in their sources would run only after the chunks that they share.
func (c Checkout) Polyfill(dir string, modules ...string) error {
	options := c.options(dir, esbuild.FormatIIFE, entry("extension/polyfills/main.ts", "polyfills"))
	options.MinifyWhitespace, options.MinifySyntax, options.MinifyIdentifiers = true, true, true
	if err := run(options); err != nil {
		return err
	}
	for _, name := range modules {
		path := filepath.Join(dir, name)
		code, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, append([]byte(`import"./polyfills.js";`), code...), 0o644); err != nil {
			return err
		}
	}
	return nil
}
