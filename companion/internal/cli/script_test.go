package cli_test

import (
	"strings"
	"testing"

	"bobbin/shared/enginetest"
)

func TestRunShowsAScriptsCalls(t *testing.T) {
	const source = `await files.read("none\x1b[2J").catch(() => {});
		await files.write("sum.txt", "" + (await files.read("n.txt")).split(" ").reduce((a, b) => +a + +b));
		await model.ask("Right?").catch(() => {});
		return "Added."`
	p := newProject(t, map[string]string{"n.txt": "40 2"},
		enginetest.Call("code", map[string]string{"source": source}), enginetest.Reply{Break: true}, enginetest.Say("Done."))
	cutOff := p.want(3, "run", "Add them.")
	for _, part := range []string{"• code await files.read", "◦ files.read none", "◦ files.read n.txt\n", "◦ files.write sum.txt\n", "◦ model.ask Right?: unknown", "--skip"} {
		if !strings.Contains(cutOff.stderr, part) || strings.Contains(cutOff.stderr, "--retry") || strings.Contains(cutOff.stderr, "\x1b[2J") {
			t.Fatalf("want %q, no escape and no offer to retry, in:\n%s", part, cutOff.stderr)
		}
	}
	p.want(0, "continue", "--skip", "--apply")
	p.has(map[string]string{"n.txt": "40 2", "sum.txt": "42"})
}
