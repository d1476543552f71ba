package build

import esbuild "github.com/evanw/esbuild/pkg/api"

// Module bundles one TypeScript file, as the extension's are, into dir/name.js. It leaves the external packages out.
func (c Checkout) Module(source, dir, name string, external ...string) error {
	options := c.options(dir, esbuild.FormatESModule, entry(source, name))
	options.External = append(options.External, external...)
	return run(options)
}
