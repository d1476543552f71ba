package release

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bobbin/internal/build"
)

const noticesHead = `Bobbin's packages hold work by others, under the licences below. No one package holds all of it.
The extension also holds a Linux image: linux/SOURCES.txt names its packages and their sources, and linux/licences has their terms.
The character maps, fonts and decoders of pdf.js have theirs in cmaps, standard_fonts and wasm.
`

// priceData is needed only for building, but its data is in the engine's catalog.
const priceData = "node_modules/@pydantic/genai-prices"

var licenceFile = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([._-].*)?$`)

// A dependency is a folder of someone else's work.
type dependency struct {
	dir string
	// declared is the licence that an npm package names, which some do in place of having its text.
	declared string
}

// notices has the licence of every Go module and npm package that is shipped, and fails if one has none.
func notices(ctx context.Context, checkout build.Checkout) ([]byte, error) {
	all, err := npmPackages(ctx, checkout)
	if err != nil {
		return nil, err
	}
	all["Go's runtime and standard library"] = dependency{dir: checkout.GoRoot}
	if err := addGoModules(ctx, checkout, all); err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(noticesHead)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		terms, err := all[name].terms()
		if err != nil {
			return nil, fmt.Errorf("the licence of %s: %w", name, err)
		}
		fmt.Fprintf(out, "\n%s\n%s\n\n%s\n", strings.Repeat("=", 80), name, terms)
	}
	return out.Bytes(), nil
}

func (d dependency) terms() (string, error) {
	entries, err := os.ReadDir(d.dir)
	if err != nil {
		return "", err
	}
	var texts []string
	for _, entry := range entries {
		if entry.IsDir() || !licenceFile.MatchString(entry.Name()) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(d.dir, entry.Name()))
		if err != nil {
			return "", err
		}
		texts = append(texts, string(bytes.TrimSpace(text)))
	}
	switch {
	case len(texts) > 0:
		return strings.Join(texts, "\n\n"), nil
	case d.declared != "":
		return "It is under the licence " + d.declared + ", and comes without its text.", nil
	}
	return "", fmt.Errorf("%s has none", d.dir)
}

func npmPackages(ctx context.Context, checkout build.Checkout) (map[string]dependency, error) {
	if err := checkout.InstallPackages(ctx); err != nil {
		return nil, err
	}
	content, err := os.ReadFile(checkout.Path("package-lock.json"))
	if err != nil {
		return nil, err
	}
	var lock struct {
		Packages map[string]struct {
			Version, License           string
			Dev, Optional, DevOptional bool
		}
	}
	if err := json.Unmarshal(content, &lock); err != nil {
		return nil, fmt.Errorf("read package-lock.json: %w", err)
	}
	found := map[string]dependency{}
	for path, p := range lock.Packages {
		if path == priceData || path != "" && !p.Dev && !p.Optional && !p.DevOptional {
			folders := strings.Split(path, "node_modules/")
			found[folders[len(folders)-1]+" "+p.Version] = dependency{checkout.Path(path), p.License}
		}
	}
	return found, nil
}

func addGoModules(ctx context.Context, checkout build.Checkout, to map[string]dependency) error {
	programs := map[build.System]string{{OS: "js", Arch: "wasm"}: "./wasm", {OS: "linux", Arch: "386"}: "./extension/linux/guest"}
	for _, system := range systems {
		programs[system] = "./companion/cmd/bobbin"
	}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	for system, program := range programs {
		list := checkout.Command(ctx, system.Env(), "go", "list", "-buildvcs=false", "-deps", "-f", format, program)
		list.Stderr = os.Stderr
		output, err := list.Output()
		if err != nil {
			return fmt.Errorf("list the modules of %s: %w", program, err)
		}
		for line := range strings.Lines(string(output)) {
			name, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
			to[name] = dependency{dir: dir}
		}
	}
	return nil
}
