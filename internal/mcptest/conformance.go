// Package mcptest runs the MCP project's own programs for tests: its conformance suite, and its reference server.
package mcptest

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"testing"

	"bobbin/internal/build"
)

// Check is one finding of a scenario. Status is SUCCESS, FAILURE, WARNING or INFO.
type Check struct {
	ID, Status, Description, ErrorMessage string
	Details                               json.RawMessage
}

// Results holds the checks of each scenario that ran.
type Results struct {
	Checks map[string][]Check
	output []byte
}

var resultFolder = regexp.MustCompile(`^(.*)-\d{4}-\d\d-\d\dT[\d-]+Z$`)

// Conformance runs the suite with the given arguments, as in "server", "--url", url. Starting it takes
// more than a second, so run a whole suite once, and name the scenarios that apply to Require.
// Without Node 22 it skips the test, or under CI fails it.
func Conformance(t *testing.T, args ...string) Results {
	t.Helper()
	node, dir := node22(t), t.TempDir()
	script := installed(t).Path("node_modules/@modelcontextprotocol/conformance/dist/index.js")
	// It fails whenever a scenario does, so only the checks count.
	output, _ := exec.CommandContext(t.Context(), node, append(append([]string{script}, args...), "--output-dir", dir)...).CombinedOutput()
	results := Results{Checks: map[string][]Check{}, output: output}
	saved := os.DirFS(dir)
	must(t, fs.WalkDir(saved, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Base(name) != "checks.json" {
			return err
		}
		scenario := resultFolder.ReplaceAllString(path.Dir(name), "$1")
		if args[0] == "server" {
			scenario = scenario[len("server-"):]
		}
		var checks []Check
		data, err := fs.ReadFile(saved, name)
		if err == nil {
			err = json.Unmarshal(data, &checks)
		}
		results.Checks[scenario] = checks
		return err
	}))
	return results
}

// Require fails the test unless each scenario has passed a check, and has no failure or warning.
func (r Results) Require(t *testing.T, scenarios ...string) {
	t.Helper()
	if len(r.Checks) == 0 {
		t.Fatalf("the suite ran no scenario:\n%s", r.output)
	}
	for _, scenario := range scenarios {
		passed := false
		for _, check := range r.Checks[scenario] {
			passed = passed || check.Status == "SUCCESS"
			if check.Status == "FAILURE" || check.Status == "WARNING" {
				t.Errorf("%s: %s of %s: %s %s", scenario, check.Status, check.ID, cmp.Or(check.ErrorMessage, check.Description), check.Details)
			}
		}
		if !passed {
			t.Errorf("%s passed no check", scenario)
		}
	}
}

func node22(t *testing.T) string {
	t.Helper()
	node := cmp.Or(os.Getenv("BOBBIN_NODE"), "node")
	err := exec.CommandContext(t.Context(), node, "-e", "process.exitCode = parseInt(process.versions.node) < 22 ? 1 : 0").Run()
	if err != nil {
		const advice = "The MCP conformance suite needs Node 22 or later. Put it on PATH, or name it in BOBBIN_NODE."
		if os.Getenv("CI") != "true" && os.Getenv("BOBBIN_NODE") == "" {
			t.Skip(advice)
		}
		t.Fatalf("%s (%s: %v)", advice, node, err)
	}
	return node
}

func installed(t *testing.T) build.Checkout {
	t.Helper()
	checkout, err := build.Find(t.Context())
	must(t, err)
	must(t, checkout.InstallPackages(t.Context()))
	return checkout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
