// Package apigen derives the TypeScript types, the API's manual and its OpenAPI file from the table in shared/api.
package apigen

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var templates embed.FS

// Each output is rendered from the template of the same name.
var outputs = []string{"wasm/embed/api.gen.ts", "docs/api.md", "companion/internal/serve/openapi.json"}

// Write regenerates the files in the checkout at root.
func Write(root string) error {
	return renderEach(root, func(name string, content []byte) error {
		return os.WriteFile(filepath.Join(root, name), content, 0o644)
	})
}

// Check fails if Write would change a file.
func Check(root string) error {
	return renderEach(root, func(name string, content []byte) error {
		if saved, err := os.ReadFile(filepath.Join(root, name)); err != nil || !bytes.Equal(saved, content) {
			return fmt.Errorf("%s does not match shared/api: run `go run ./scripts generate`", name)
		}
		return nil
	})
}

func renderEach(root string, use func(name string, content []byte) error) error {
	described, err := describe(root)
	if err != nil {
		return err
	}
	parsed, err := template.New("").Funcs(template.FuncMap{"join": strings.Join, "lower": strings.ToLower}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return err
	}
	for _, name := range outputs {
		var content bytes.Buffer
		if err := parsed.ExecuteTemplate(&content, path.Base(name)+".tmpl", described); err != nil {
			return err
		}
		if err := use(name, content.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
