package simtest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/shared/internal/simtest/model"
)

// A proof is worth only what it can refute. Each broken engine must be caught twice over:
// by the missing attempt, and by what comes of that after a crash.

func TestFailsWhenFlushesAreOff(t *testing.T) {
	runs := 5
	if testing.Short() {
		runs = 1
	}
	for _, trusting := range []bool{false, true} {
		caught := 0
		for seed := range uint64(runs) {
			if _, err := simulate(t, options{seed: seed, noFlushes: true, trusting: trusting}, (*sim).wander); err != nil {
				cause, _, _ := strings.Cut(err.Error(), "\n")
				t.Logf("%.150s", cause)
				caught++
			}
		}
		if caught != runs {
			t.Errorf("only %d of %d runs failed (trusting: %t)", caught, runs, trusting)
		}
	}
}

type edit struct{ file, old, replacement string }

// skipReservation makes an engine that acts first, and writes the attempt down with its next transaction.
var skipReservation = []edit{
	{"../store/attempts.go", "return ticket, tx.insertAttempt(attempt)", "tx.At.LastAttempt, tx.fresh = attempt.ID, append(tx.fresh, attempt)\nreturn ticket, nil"},
	{"../store/thread.go", "type Thread struct {", "type Thread struct {\nlate []Attempt"},
	{"../store/thread.go", "type Tx struct {", "type Tx struct {\nfresh []Attempt"},
	{"../store/thread.go", "if err := work(tx); err != nil {", `for _, attempt := range t.late {
		if err := tx.db.Exec("DELETE FROM attempts WHERE id = ?", attempt.ID); err != nil { return err }
		if err := tx.insertAttempt(attempt); err != nil { return err }
	}
	if err := work(tx); err != nil {`},
	{"../store/thread.go", "t.claimedAt = t.db.Generation()", "t.claimedAt, t.late = t.db.Generation(), tx.fresh"},
}

func TestFailsWhenTheReservationIsSkipped(t *testing.T) {
	if testing.Short() {
		t.Skip("It compiles a second engine.")
	}
	mutant := buildMutant(t, skipReservation)
	for _, test := range []struct{ run, trusting, want string }{
		{"TestATurnFlushes", "true", "PASS"}, // Nothing shows until there is a crash.
		{"TestRandomCrashes", "false", noAttempt},
		{"TestEveryCrashPoint", "true", model.NotDue},
	} {
		output, _ := exec.CommandContext(t.Context(), mutant, "-test.run", test.run, "-trusting="+test.trusting).CombinedOutput()
		if !strings.Contains(string(output), test.want) {
			t.Errorf("%s does not say %q:\n%s", test.run, test.want, output)
		}
	}
}

// buildMutant compiles these tests with an engine that has been edited.
func buildMutant(t *testing.T, edits []edit) string {
	t.Helper()
	mutant := filepath.Join(t.TempDir(), "mutant.test")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", writeOverlay(t, edits), "-o", mutant).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return mutant
}

func writeOverlay(t *testing.T, edits []edit) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, replaced := t.TempDir(), map[string]string{}
	for _, edit := range edits {
		original, err := filepath.Abs(edit.file)
		must(err)
		from, changed := original, filepath.Join(dir, filepath.Base(filepath.Dir(original))+"-"+filepath.Base(original))
		if replaced[original] != "" {
			from = changed
		}
		source, err := os.ReadFile(from)
		must(err)
		if strings.Count(string(source), edit.old) != 1 {
			t.Fatalf("%s no longer has one %q", edit.file, edit.old)
		}
		must(os.WriteFile(changed, []byte(strings.Replace(string(source), edit.old, edit.replacement, 1)), 0o600))
		replaced[original] = changed
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replaced})
	must(err)
	path := filepath.Join(dir, "overlay.json")
	must(os.WriteFile(path, overlay, 0o600))
	return path
}
