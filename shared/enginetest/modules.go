package enginetest

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/internal/modules"
	"bobbin/shared/internal/port"
)

// ModulesCommand is the Go package that Modules needs, built for wasip1.
const ModulesCommand = "bobbin/shared/enginetest/testdata/command"

// Modules checks an adapter of the Modules port. command is ModulesCommand's wasm.
func Modules(t *testing.T, host engine.Modules, command []byte) {
	const brief = 200 * time.Millisecond
	limits := modules.Limits{Time: 30 * time.Second, Memory: 32 << 20, Output: 1 << 20}
	long := "\uFEFF" + strings.Repeat("é\x00😀\n", 50_000)
	for _, test := range []struct {
		name, script, event string
		wasm                []byte
		time                time.Duration
		// Without a kind, the reply is the event.
		kind  api.ErrorKind
		cause string
	}{
		{name: "a command replies", wasm: command, event: long},
		{name: "a command sleeps", wasm: command, event: "nap"},
		{name: "a command has a clock, and no files or environment", wasm: command, event: "look"},
		{name: "a command fails", wasm: command, event: "fail", kind: api.Invalid, cause: "exit code 3\nno good"},
		{name: "a command loops", wasm: command, event: "loop", time: brief, kind: api.Limit, cause: "time limit"},
		{name: "a command sleeps too long", wasm: command, event: "sleep", time: brief, kind: api.Limit, cause: "time limit"},
		{name: "a command hogs memory", wasm: command, event: "hog", kind: api.Limit, cause: "out of memory"},
		{name: "a command recurses", wasm: command, event: "recurse", kind: api.Limit},
		{name: "a command floods", wasm: command, event: "flood", kind: api.Limit, cause: "wrote more"},
		{name: "not wasm", wasm: []byte("#!/bin/sh"), kind: api.Invalid, cause: "not a WebAssembly module"},
		{name: "wasm that is cut short", wasm: command[:len(command)/2], kind: api.Invalid, cause: "cut short"},
		{name: "a script replies", script: "async (event) => { console.log(await 1); return event }", event: long},
		{name: "a script throws", script: "() => {\n null.x }", kind: api.Invalid, cause: "TypeError: cannot read property 'x' of null (line 2)"},
		{name: "a syntax error", script: "() => {", kind: api.Invalid, cause: "SyntaxError"},
		{name: "a script never replies", script: "() => new Promise(() => {})", kind: api.Invalid, cause: "nothing will settle"},
		{name: "a script loops", script: "() => { for (;;) try { for (;;); } catch {} }", time: brief, kind: api.Limit, cause: "time limit"},
		{name: "a script loops in promises", script: "async () => { for (;;) await 1 }", time: brief, kind: api.Limit, cause: "time limit"},
		{name: "a script loops inside QuickJS", script: "() => [].includes.call({length: 2 ** 52}, 1)", time: brief, kind: api.Limit, cause: "time limit"},
		{name: "a script hogs memory", script: "() => { for (const all = [];;) all.push(new Uint8Array(1e6)) }", kind: api.Limit, cause: "out of memory"},
		{name: "a script hogs memory in crumbs", script: "() => { for (let all;;) all = {all} }", kind: api.Limit, cause: "out of memory"},
		{name: "a script recurses", script: "(function down() { down() })", kind: api.Limit, cause: "recursion"},
		{name: "a script recurses inside QuickJS", script: "() => JSON.parse('['.repeat(1e6))", kind: api.Limit, cause: "recursion"},
	} {
		t.Run(test.name, func(t *testing.T) {
			limits := limits
			limits.Time = cmp.Or(test.time, limits.Time)
			reply, err := modules.Once(t.Context(), host, port.SystemClock{}, modules.Program{Wasm: test.wasm, Script: test.script}, []byte(test.event), limits)
			if api.KindOf(err) != test.kind || (err != nil && !strings.Contains(err.Error(), test.cause)) || (err == nil && string(reply) != test.event) {
				t.Errorf("got %.80q and %v (%s), want %s %q", reply, err, api.KindOf(err), test.kind, test.cause)
			}
		})
	}

	t.Run("scripts keep their own state, and end alone", func(t *testing.T) {
		const counter = `let count = 0; (input, write) => { write(input + ++count); while (input === "loop"); }`
		start := func() *modules.Process {
			process, err := modules.Start(t.Context(), host, port.SystemClock{}, modules.Program{Script: counter}, limits)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(process.Close)
			return process
		}
		looping, other := start(), start()
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := looping.Run(ctx, []byte("loop"))
			ended <- err
		}()
		for _, want := range []string{"n1", "n2"} {
			if got, err := other.Run(t.Context(), []byte("n")); string(got) != want || err != nil {
				t.Errorf("got %q and %v, want %q", got, err, want)
			}
		}
		if stop(); !errors.Is(<-ended, context.Canceled) {
			t.Error("The loop did not end by its context.")
		}
	})
}
