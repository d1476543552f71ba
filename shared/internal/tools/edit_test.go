package tools_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/internal/filestest"
)

func TestEditKeepsEveryByteThatItDoesNotReplace(t *testing.T) {
	d := newDesk(t)
	for _, test := range []struct{ before, old, replacement, after string }{
		{"a\nb\n", "b", "c", "a\nc\n"},
		{"\ufeffa\r\nb", "a\nb", "x\ny\nz", "\ufeffx\r\ny\r\nz"},
		{"a\r\nb\r\n", "a", "new\na", "new\r\na\r\nb\r\n"},
		{"a\r\nb\r\nc", "\nb", "", "a\r\nc"},
		{"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"a\rb\r", "a\n", "x\ny\n", "x\ry\rb\r"},
		{"a\nb\r\nc\nd\r\n", "a\nb\nc\nd\n", "a\nb\nX\nd\n", "a\nb\r\nX\nd\r\n"},
		{"caf\xe9 1\n", "1", "2", "caf\xe9 2\n"},
		{"café", "é", "è", "cafè"},
		{"price", "price", `$1 \n`, `$1 \n`},
	} {
		got := d.put("a", test.before).call("edit", fields{"path": "a", "old": test.old, "new": test.replacement})
		if !strings.HasPrefix(got, "Edited a at line ") || d.get("a") != test.after {
			t.Errorf("%q: got %q and %q", test, got, d.get("a"))
		}
	}
}

func TestARefusalShowsTheNearestLines(t *testing.T) {
	d := newDesk(t).put("a", "// Sums.\r\n\r\nfunc total() {\r\n\treturn price * count\r\n}\r\n\r\nfunc price() {\r\n}\r\n")
	for old, want := range map[string]string{
		"func total() {\n    return price*count": "The nearest lines are:\n2: \n3: func total() {\n4: \treturn price * count\n5: }",
		"func ":                                  "occurs 2 times in \"a\", so nothing was changed. Add text from around the one you mean, or set all to true. It starts in:\n3: func total() {\n7: func price() {",
		"\n":                                     "It starts in:\n1: // Sums.\n2: \n3: func total() {\n4: \treturn price * count\n5: }",
	} {
		if got := d.call("edit", fields{"path": "a", "old": old, "new": "x"}); !strings.HasPrefix(got, "error: ") || !strings.HasSuffix(got, want) {
			t.Errorf("%q gave %q", old, got)
		}
	}
}

func TestEditAgreesWithReplace(t *testing.T) {
	d := newDesk(t)
	letters := rapid.RuneFrom([]rune("ab\né"))
	rapid.Check(t, func(t *rapid.T) {
		// The padding puts matches across the ends of buffers and chunks.
		padding := strings.Repeat("-", rapid.SampledFrom([]int{0, 4090, 16_380, 65_530}).Draw(t, "padding"))
		text := padding + rapid.StringOfN(letters, 0, 30, -1).Draw(t, "text") + "\n"
		old, replacement := rapid.StringOfN(letters, 1, 3, -1).Draw(t, "old"), rapid.StringOfN(letters, 0, 4, -1).Draw(t, "new")
		all, lineEnd := rapid.Bool().Draw(t, "all"), rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		first := strings.Index(text, old)
		allowed, want := first >= 0 && old != replacement && (all || first == strings.LastIndex(text, old)), text
		if allowed {
			want = strings.ReplaceAll(text, old, replacement)
		}
		got := d.put("a", strings.ReplaceAll(text, "\n", lineEnd)).call("edit", fields{"path": "a", "old": old, "new": replacement, "all": all})
		if strings.HasPrefix(got, "Edited") != allowed || d.get("a") != strings.ReplaceAll(want, "\n", lineEnd) {
			t.Fatalf("got %q and %q", got, strings.TrimLeft(d.get("a"), "-"))
		}
	})
}

func TestEditMatchesMoreThanABufferHolds(t *testing.T) {
	rows := string(filestest.Rows(1 << 20))
	d := newDesk(t).put("a", strings.ReplaceAll(rows, "\n", "\r\n"))
	got := d.call("edit", fields{"path": "a", "old": rows[500_000:700_000], "new": "cut"})
	if d.get("a") != strings.ReplaceAll(rows[:500_000]+"cut"+rows[700_000:], "\n", "\r\n") {
		t.Errorf("got %q", got)
	}
}
