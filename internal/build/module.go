package build

import esbuild "github.com/evanw/esbuild/pkg/api"

// Module bundles one TypeScript file, as the extension's are, into dir/name.js.
func (c Checkout) Module(source, dir, name string) error {
	return c.bundle(dir, esbuild.FormatESModule, entry(source, name))
}
