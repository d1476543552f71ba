package tools_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestReadGivesTheSameTextHoweverItWasSaved(t *testing.T) {
	d := newDesk(t)
	for _, content := range []string{"é\nb\n", "é\r\nb\r\n", "é\rb\r", "\ufeffé\r\nb\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00", "\xfe\xff\x00\xe9\x00\n\x00b\x00\n"} {
		d.put("a", content)
		if got := d.call("read", fields{"path": "a"}); got != "é\nb\n" {
			t.Errorf("%q reads as %q", content, got)
		}
		if got := d.call("search", fields{"pattern": "^é$"}); got != "a:1: é\n" {
			t.Errorf("searching %q gave %q", content, got)
		}
	}
}

func TestReadSaysWhatItLeavesOut(t *testing.T) {
	d := newDesk(t)
	for _, test := range []struct {
		content     string
		from, lines int
		want        string
	}{
		{"a\nb\nc", 2, 1, "b\n\n[Lines 2-2 of a file of 5 bytes. For more, read with from: 3.]"},
		{"a\nb\nc", 2, 9, "b\nc"},
		{"a\nb\n", 0, 2, "a\nb\n"},
		{"\n", 1, 0, "\n"},
		{"", 0, 0, "[The file is empty.]"},
		{"caf\xe9\n", 0, 0, "caf?\n\n[The file is not UTF-8: ? stands for each run of bytes that cannot be shown. If it is from Windows, try encoding: windows-1252.]"},
	} {
		if got := d.put("a", test.content).call("read", fields{"path": "a", "from": test.from, "lines": test.lines}); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestFollowingTheNotesReadsAWholeFile(t *testing.T) {
	d := newDesk(t)
	note := regexp.MustCompile(`\n\n\[Line.* from: (\d+)(?:, column: (\d+))?\.\]$`)
	pieces := rapid.SampledFrom([]string{"\n", "word", "é", strings.Repeat("日本", 150), strings.Repeat("🎉", 2500), strings.Repeat("row\n", 200)})
	rapid.Check(t, func(t *rapid.T) {
		content := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")
		d.put("a", strings.ReplaceAll(content, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")))
		d.Budget = rapid.IntRange(900, 12_000).Draw(t, "budget")
		var whole strings.Builder
		for args := (fields{"path": "a"}); ; {
			part := d.call("read", args)
			if len(part) > d.Budget || !utf8.ValidString(part) {
				t.Fatalf("a part has %d bytes, or is not UTF-8", len(part))
			}
			next := note.FindStringSubmatch(part)
			whole.WriteString(note.ReplaceAllString(part, ""))
			if next == nil {
				break
			}
			args = fields{"path": "a", "from": must(strconv.Atoi(next[1])), "column": must(strconv.Atoi("0" + next[2]))}
			if next[2] == "" {
				whole.WriteString("\n")
			}
		}
		if whole.String() != content {
			t.Fatalf("read %d bytes of %d", whole.Len(), len(content))
		}
	})
}
