package build

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// bundle writes each entry point, with all that it imports, into dir.
func (c Checkout) bundle(dir string, format esbuild.Format, entries ...esbuild.EntryPoint) error {
	return run(c.options(dir, format, entries...))
}

// Panel writes the panel's script and styles into dir. What it loads with import() goes into chunks/.
func (c Checkout) Panel(dir string) error { return c.panel(dir, "extension/panel/main.tsx") }

func (c Checkout) panel(dir, main string, plugins ...esbuild.Plugin) error {
	options := c.options(dir, esbuild.FormatESModule, entry(main, "panel"))
	options.Plugins = append(options.Plugins, plugins...)
	options.Splitting, options.ChunkNames = true, "chunks/[name]-[hash]"
	options.MinifyWhitespace, options.MinifySyntax, options.MinifyIdentifiers = true, true, true
	return run(options)
}

// engineWorker leaves the MCP SDK in chunks/, so that the engine starts without reading it.
func (c Checkout) engineWorker(dir string) error {
	options := c.options(dir, esbuild.FormatESModule, entry("extension/offscreen/worker.ts", "worker"))
	options.Splitting, options.ChunkNames = true, "chunks/worker-[hash]"
	options.MinifyWhitespace, options.MinifySyntax = true, true
	return run(options)
}

// pageScript is small because every document that is read must first parse it. It cannot be a module.
func (c Checkout) pageScript(dir string) error {
	options := c.options(dir, esbuild.FormatIIFE, entry("extension/page/main.ts", "page"))
	options.MinifyWhitespace, options.MinifySyntax, options.MinifyIdentifiers = true, true, true
	return run(options)
}

func (c Checkout) options(dir string, format esbuild.Format, entries ...esbuild.EntryPoint) esbuild.BuildOptions {
	return esbuild.BuildOptions{
		AbsWorkingDir:       c.Root,
		EntryPointsAdvanced: entries,
		Outdir:              dir,
		Format:              format,
		Bundle:              true,
		Write:               true,
		Target:              esbuild.ES2024,
		Engines:             []esbuild.Engine{{Name: esbuild.EngineChrome, Version: OldestChromium}},
		Charset:             esbuild.CharsetASCII,
		// Otherwise the options of a preview's import() are dropped, for new browsers too. Old ones ignore them.
		Supported: map[string]bool{"import-attributes": true},
		// v86 imports these only when it runs under Node.
		External: []string{"node:*", "perf_hooks", "crypto", "fs", "fs/promises"},
		Plugins:  []esbuild.Plugin{c.goSupport()},
		// The usual build of pdf.js needs a newer browser than the manifest asks for.
		Alias: map[string]string{"pdfjs-dist": "pdfjs-dist/legacy/build/pdf.mjs"},
	}
}

func run(options esbuild.BuildOptions) error {
	result := esbuild.Build(options)
	problems := append(
		esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{Kind: esbuild.ErrorMessage}),
		esbuild.FormatMessages(result.Warnings, esbuild.FormatMessagesOptions{Kind: esbuild.WarningMessage})...,
	)
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, ""))
	}
	return nil
}

// goSupport resolves "go:wasm_exec" to the script that matches the Go toolchain.
func (c Checkout) goSupport() esbuild.Plugin {
	resolve := func(esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
		return esbuild.OnResolveResult{Path: "wasm_exec.js", Namespace: "go"}, nil
	}
	load := func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
		script, err := os.ReadFile(filepath.Join(c.GoRoot, "lib", "wasm", args.Path))
		return esbuild.OnLoadResult{Contents: new(string(script))}, err
	}
	return esbuild.Plugin{Name: "go", Setup: func(plugin esbuild.PluginBuild) {
		plugin.OnResolve(esbuild.OnResolveOptions{Filter: `^go:wasm_exec$`}, resolve)
		plugin.OnLoad(esbuild.OnLoadOptions{Filter: `.`, Namespace: "go"}, load)
	}}
}

func entry(source, name string) esbuild.EntryPoint {
	return esbuild.EntryPoint{InputPath: source, OutputPath: name}
}

// Module bundles one TypeScript file, as the extension's are, into dir/name.js. It leaves the external packages out.
func (c Checkout) Module(source, dir, name string, external ...string) error {
	options := c.options(dir, esbuild.FormatESModule, entry(source, name))
	options.External = append(options.External, external...)
	return run(options)
}
