// Package layout_test holds the project to its rules on what may import what.
package layout_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bobbin/internal/build"
)

// A ban forbids the packages that match from to depend, however indirectly, on those
// that match on, apart from the exceptions. Each is a regular expression for a whole path.
type ban struct{ from, on, except, reason string }

const (
	core       = `bobbin/shared/.*`
	product    = `bobbin/wasm|bobbin/companion/(native|cmd/.*)|bobbin/shared/(api|transcript|engine)`
	testingAid = `testing|pgregory.net/rapid|bobbin/shared/(enginetest|internal/simtest)(/.*)?|bobbin/(internal|e2e|scripts)(/.*)?`
)

var bans = []ban{
	{from: core, on: `bobbin/.*`, except: core, reason: "hosts use the core, and never the reverse"},
	{from: core, on: `net/http|os/exec`, reason: "the core reaches the world only through its ports"},
	{from: `bobbin/shared/internal/turn`, on: `bobbin/.*`, except: `bobbin/shared/(transcript|internal/lazy)`, reason: "a turn's decisions are pure"},
	{from: `bobbin/companion/.*`, on: `bobbin/wasm.*`, reason: "hosts share code only through the core"},
	{from: `bobbin/wasm.*`, on: `bobbin/companion/.*`, reason: "hosts share code only through the core"},
	{from: product, on: testingAid, except: `bobbin/internal/(linux(/.*)?|modules)`, reason: "the reference model must stay independent, and no test aid may ship"},
	{from: `bobbin/wasm`, on: `net/http|database/sql|github.com/google/jsonschema-go/.*|github.com/tetratelabs/wazero.*|github.com/modelcontextprotocol/.*`, reason: "each adds megabytes to the wasm file"},
}

// The standard library uses these itself, so only a direct import counts.
var directBans = []ban{
	{from: core, on: `syscall/js`, reason: "the core must also build natively"},
	{from: `bobbin/shared/internal/turn`, on: `os|io/fs|net|math/rand.*|crypto/rand`, reason: "a turn's decisions are pure"},
}

// Whatever others can import is a promise for ever.
var public = []string{
	"bobbin/companion/native", "bobbin/shared/api", "bobbin/shared/engine", "bobbin/shared/enginetest", "bobbin/shared/transcript",
}

type goPackage struct {
	ImportPath, Name       string
	GoFiles, Imports, Deps []string
}

func TestImports(t *testing.T) {
	packages := slices.Concat(list(t, nil, "./..."), list(t, build.WasmEnv, "./shared/...", "./wasm/..."))
	for _, rule := range bans {
		rule.check(t, packages, func(p goPackage) []string { return p.Deps })
	}
	for _, rule := range directBans {
		rule.check(t, packages, func(p goPackage) []string { return p.Imports })
	}
}

func TestOnlyFivePackagesArePublic(t *testing.T) {
	var importable []string
	for _, p := range slices.Concat(list(t, nil, "./..."), list(t, build.WasmEnv, "./wasm/...")) {
		if p.Name != "main" && len(p.GoFiles) > 0 && !slices.Contains(strings.Split(p.ImportPath, "/"), "internal") {
			importable = append(importable, p.ImportPath)
		}
	}
	if slices.Sort(importable); !slices.Equal(importable, public) {
		t.Errorf("others can import %q, want %q", importable, public)
	}
}

func (b ban) check(t *testing.T, packages []goPackage, uses func(goPackage) []string) {
	t.Helper()
	from, on, except := whole(b.from), whole(b.on), whole(b.except)
	applied := false
	for _, p := range packages {
		if !from.MatchString(p.ImportPath) {
			continue
		}
		applied = true
		for _, used := range uses(p) {
			if on.MatchString(used) && !except.MatchString(used) {
				t.Errorf("%s must not use %s: %s", p.ImportPath, used, b.reason)
			}
		}
	}
	if !applied {
		t.Errorf("no package matches %s, so its rule checks nothing", b.from)
	}
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }

func list(t *testing.T, env []string, patterns ...string) []goPackage {
	t.Helper()
	checkout, err := build.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	command := checkout.Command(t.Context(), env, "go", append([]string{"list", "-buildvcs=false", "-json=ImportPath,Name,GoFiles,Imports,Deps"}, patterns...)...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var packages []goPackage
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
	return packages
}
