package simtest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var planted = flag.Bool("planted", false, "compile engines with bugs, each of which a simulator must catch")

// plantedBug is an edit in whose replacement IF is true only while that bug is turned on.
type plantedBug struct {
	edit
	caughtAs string
}

// catchPlanted compiles all the bugs into one engine, and runs some tests with each turned on.
func catchPlanted(t *testing.T, bugs map[string]plantedBug, arguments ...string) {
	t.Helper()
	var edits []edit
	importsOS := map[string]bool{}
	for name, bug := range bugs {
		bug.replacement = strings.ReplaceAll(bug.replacement, "IF", `(plantedOS.Getenv("BUG") == "`+name+`")`)
		if edits = append(edits, bug.edit); !importsOS[bug.file] {
			clause := "package " + filepath.Base(filepath.Dir(bug.file)) + "\n"
			edits, importsOS[bug.file] = append(edits, edit{bug.file, clause, clause + "import plantedOS \"os\"\n"}), true
		}
	}
	if !*planted {
		writeOverlay(t, edits) // A change that removes a bug's place fails at once.
		t.Skip("It compiles a second engine; give -planted.")
	}
	mutant := buildMutant(t, edits)
	for name, bug := range bugs {
		run := exec.CommandContext(t.Context(), mutant, append([]string{"-steps", "0"}, arguments...)...)
		run.Env = append(os.Environ(), "BUG="+name)
		if output, _ := run.CombinedOutput(); !strings.Contains(string(output), bug.caughtAs) {
			t.Errorf("an engine that %s is not caught as %q:\n%s", name, bug.caughtAs, output)
		}
	}
}
