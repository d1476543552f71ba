package tools_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestGlobsChooseFiles(t *testing.T) {
	d := newDesk(t)
	if got := d.call("search", nil); got != "The workspace has no files." {
		t.Errorf("got %q", got)
	}
	for _, path := range []string{"a.csv", "src/[id].js", "src/lib/b.js", "src/lib/c.csv", "src2/é.js"} {
		d.put(path, "x")
	}
	everything := "a.csv src/[id].js src/lib/b.js src/lib/c.csv src2/é.js"
	for glob, want := range map[string]string{
		"": everything, ".": everything, "*": everything, "**/*": everything, "/workspace": everything,
		"*.csv":             "a.csv src/lib/c.csv",
		"src/*":             "src/[id].js",
		"./src/**/*.js":     "src/[id].js src/lib/b.js",
		`src\lib\`:          "src/lib/b.js src/lib/c.csv",
		"lib":               "src/lib/b.js src/lib/c.csv",
		"src/[id].js":       "src/[id].js",
		"{src2,x}/e\u0301*": "src2/é.js",
		"*.png":             "No file matches the glob. Search without one to list them all.",
	} {
		if got := strings.TrimSpace(strings.ReplaceAll(d.call("search", fields{"glob": glob}), " (1 byte)\n", " ")); got != want {
			t.Errorf("%q chose %q", glob, got)
		}
	}
}

func TestPatternsFindLines(t *testing.T) {
	d := newDesk(t).put("a.txt", "Tea\ncoffee\ntea").put("b.md", "cafe\u0301 f(x)\n").put("c.bin", "tea\x00")
	for _, test := range []struct{ glob, pattern, want string }{
		{"", "(?i)tea", "a.txt:1: Tea\na.txt:3: tea\n\n[Skipped 1 binary file.]"},
		{"*.md", "caf\u00e9", "b.md:1: caf\u00e9 f(x)\n"},
		{"*.md", `\Qf(`, "b.md:1: caf\u00e9 f(x)\n"},
		{"*.md", "tea", "[No line matches in 1 file.]"},
	} {
		if got := d.call("search", fields{"glob": test.glob, "pattern": test.pattern}); got != test.want {
			t.Errorf("%q gave %q", test.pattern, got)
		}
	}
}

func TestAMatchInALongLineSaysWhereToRead(t *testing.T) {
	d := newDesk(t)
	place := regexp.MustCompile(`^a:2, column (\d+): .*\na:3: needle\n$`)
	for _, before := range []int{1000, 256<<10 - 2, 600_000} {
		d.put("a", "first\n"+strings.Repeat("é", before/2)+"needle"+strings.Repeat("x", before)+"\nneedle")
		got := d.call("search", fields{"pattern": "needle"})
		if at := place.FindStringSubmatch(got); at == nil || at[1] != fmt.Sprint(before+1) || len(got) > 400 {
			t.Errorf("after %d bytes: got %q", before, got)
		}
		if got := d.call("read", fields{"path": "a", "from": 2, "column": before + 1}); !strings.HasPrefix(got, "needlexx") {
			t.Errorf("read %.20q", got)
		}
	}
}

func TestSearchStopsAtTheBudget(t *testing.T) {
	d := newDesk(t)
	for number := range 200 {
		d.put(fmt.Sprintf("file-%03d", number), "text")
	}
	for _, pattern := range []string{"", "text"} {
		if got := d.call("search", fields{"pattern": pattern}); len(got) > d.Budget || !strings.HasPrefix(got, "file-000") || !strings.Contains(got, "There are more") {
			t.Errorf("got %d bytes: %q", len(got), got)
		}
	}
}
