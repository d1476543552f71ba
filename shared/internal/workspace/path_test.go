package workspace

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/api"
)

func TestCleanAcceptsWhatPeopleType(t *testing.T) {
	longest := strings.Repeat("a", api.MaxPathBytes)
	for typed, want := range map[string]string{
		"a": "a", "./a": "a", "a//b": "a/b", "a/./b/": "a/b", "a/../b": "b", `docs\a.md`: "docs/a.md", `.\a`: "a",
		"/workspace/a": "a", "/workspace//a": "a", "workspace/a": "workspace/a", "/workspace/" + longest: longest,
		"cafe\u0301.txt": "caf\u00e9.txt", "日本語/ä b.txt": "日本語/ä b.txt", "..a": "..a", "~a": "~a", "12:30.txt": "12:30.txt",
	} {
		if got, err := Clean(typed); got != want || err != nil {
			t.Errorf("Clean(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestCleanNamesTheCause(t *testing.T) {
	for cause, paths := range map[string][]string{
		"is absolute":       {"/", "/etc/passwd", "/workspaces/a", `C:\Users\a`, `\\server\a`, "~/a"},
		"leads outside":     {"..", "../a", "a/../../b", `..\a`, "/workspace/../a"},
		"control character": {"a\x00b", "a\n", "a\tb", "a\x7f", "a\u0085"},
		"not valid UTF-8":   {"caf\xe9"},
		"longer than 1024":  {strings.Repeat("a", 1025), strings.Repeat("a/", 1<<20)},
		"names no file":     {"", ".", "./", "a/..", "/workspace", "/workspace/"},
	} {
		for _, path := range paths {
			if _, err := Clean(path); api.KindOf(err) != api.Invalid || !strings.Contains(err.Error(), cause) || len(err.Error()) > 300 {
				t.Errorf("Clean(%.40q) = %v; want %q", path, err, cause)
			}
		}
	}
}

func TestACleanPathStaysInsideAndStaysTheSame(t *testing.T) {
	parts := rapid.SampledFrom([]string{"/", `\`, ".", "..", "a", "e", "\u0301", "\u0338", "/workspace", "~", "C:", " "})
	rapid.Check(t, func(t *rapid.T) {
		cleaned, err := Clean(strings.Join(rapid.SliceOf(parts).Draw(t, "parts"), ""))
		if err != nil {
			return
		}
		for name := range strings.SplitSeq(cleaned, "/") {
			if name == "" || name == "." || name == ".." {
				t.Fatalf("%q has the name %q", cleaned, name)
			}
		}
		if again, err := Clean(cleaned); again != cleaned {
			t.Fatalf("%q became %q, %v", cleaned, again, err)
		}
	})
}
