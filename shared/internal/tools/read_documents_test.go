package tools_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestAWorkbookReadsAsItWasWritten(t *testing.T) {
	d := newDesk(t)
	var rows strings.Builder
	for row := range 600 {
		fmt.Fprintf(&rows, "row %d,2024-01-31,%d.5%%\n", row, row)
	}
	content := "## Sheet: Café\nZip,Price,Link\n01234,$49.00,[Shop](https://example.com/)\n## Sheet: Rows\n" + rows.String()
	if got := d.call("write", fields{"path": "a.XLSX", "content": content}); got != `Wrote a.XLSX: "Café" has 2 rows of 3 columns, "Rows" has 600 rows of 3 columns.` {
		t.Errorf("write says %q", got)
	}
	note := regexp.MustCompile(`\n\[Lines \d+-\d+ of the sheets Café, Rows\. For more, read with from: (\d+)\.\]$`)
	whole := ""
	for from := 1; from > 0; {
		part := d.call("read", fields{"path": "a.XLSX", "from": from})
		whole, from = whole+note.ReplaceAllString(part, ""), 0
		if next := note.FindStringSubmatch(part); next != nil && len(part) <= d.Budget {
			from = must(strconv.Atoi(next[1]))
		}
	}
	if whole != content {
		t.Errorf("read gave %.300q", whole)
	}
}

func TestDocumentToolsSayWhatTheyCouldNotDo(t *testing.T) {
	d := newDesk(t).put("a.docx", string(must(os.ReadFile("../office/testdata/lease.docx")))).
		put("a.pdf", "%PDF-1.7\n").put("a.xls", "\xd0\xcf\x11\xe0\x00").put("fake.xlsx", "a,b\n").put("a.csv", "K\xf6ln;\x80\r\n")
	for _, test := range []struct {
		tool string
		args fields
		want string
	}{
		{"read", fields{"path": "a.docx", "lines": 1}, "^# Mietvertrag für die Bäckerei\n.*from: 2"},
		{"read", fields{"path": "a.docx", "from": 900}, "^error: .*only 17 lines"},
		{"read", fields{"path": "a.docx", "page": 2}, "^error: only a PDF"},
		{"read", fields{"path": "a.csv", "encoding": "windows-1252"}, "^Köln;€\n$"},
		{"read", fields{"path": "a.csv", "encoding": "ansi"}, "^error: .*use utf-8 or windows-1252"},
		{"read", fields{"path": "a.pdf"}, "^error: .*this host cannot read"},
		{"read", fields{"path": "a.xls"}, "^error: .*save it as .xlsx"},
		{"read", fields{"path": "fake.xlsx"}, "^error: .*not the kind of file"},
		{"write", fields{"path": "b.docx", "content": "Dear"}, "^error: .*cannot make a .docx"},
		{"write", fields{"path": "b.xlsx", "content": "| a |\n|---|\n| 1 |"}, "^error: .*must be CSV"},
		{"write", fields{"path": "b.xlsx", "content": "a,b\n\"open,2"}, "^error: .*line 2"},
		{"write", fields{"path": "c.xlsx", "content": "```csv\na,b\n1,2\n```"}, "^Wrote .*2 rows of 2 columns.$"},
		{"write", fields{"path": "b.xlsx", "content": "a,b\r\n1,=A2"}, "^Wrote .*text, not formulas"},
		{"write", fields{"path": "b.xlsx", "content": "a,b\nx,1,234"}, "^Wrote .*replaces the earlier.*Row 2 .* more cells"},
	} {
		if got := d.call(test.tool, test.args); !regexp.MustCompile("(?s)" + test.want).MatchString(got) {
			t.Errorf("%s %v gave %q", test.tool, test.args, strings.TrimSpace(got))
		}
	}
}
