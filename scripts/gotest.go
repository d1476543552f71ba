package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"bobbin/internal/build"
)

func goTest(ctx context.Context, checkout build.Checkout, env []string, args ...string) error {
	// Browser tests wait much of the time, so three at once keep two cores busy. The linter has run vet.
	command := checkout.Command(ctx, env, "go", append([]string{"test", "-json", "-count=1", "-vet=off", "-timeout=30m", "-parallel=3"}, args...)...)
	command.Stderr = os.Stderr
	events, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	err = report(events, os.Stdout)
	_, _ = io.Copy(os.Stdout, events)
	return errors.Join(err, command.Wait())
}

// report prints what go test would, and also what it shows only among all the noise of -v: skipped tests.
func report(events io.Reader, out io.Writer) error {
	type testID struct{ Package, Test string }
	running := map[testID][]string{}
	counts := map[string]int{}
	for decoder := json.NewDecoder(events); decoder.More(); {
		var event struct {
			testID
			Action, Output string
		}
		if err := decoder.Decode(&event); err != nil {
			return fmt.Errorf("read the output of go test: %w", err)
		}
		switch ended := slices.Contains([]string{"pass", "fail", "skip"}, event.Action); {
		case event.Test == "":
			if event.Output != "PASS\n" && !strings.HasSuffix(event.Output, "[no test files]\n") {
				fmt.Fprint(out, event.Output)
			}
		case ended:
			if counts[event.Action]++; event.Action != "pass" {
				fmt.Fprint(out, strings.Join(running[event.testID], ""))
			}
			delete(running, event.testID)
		case !strings.HasPrefix(event.Output, "=== "):
			running[event.testID] = append(running[event.testID], event.Output)
		}
	}
	// A test that never ended holds the trace of the crash or the timeout.
	for _, output := range running {
		fmt.Fprint(out, strings.Join(output, ""))
	}
	_, err := fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	return err
}
