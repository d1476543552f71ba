package table_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/table"
)

func TestMain(m *testing.M) {
	filestest.SeedProperties()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func view(content string, encoding api.TextEncoding) (api.Table, error) {
	sheet, err := table.Delimited("a.csv", ',', func() io.Reader { return plaintext.NewReader(strings.NewReader(content), encoding) })
	if err != nil {
		return api.Table{}, err
	}
	return table.View(sheet)
}

// values spells a table with its numbers as #N.
func values(shown api.Table) string {
	var rows []string
	for _, row := range append([][]table.Cell{shown.Header}, shown.Rows...) {
		var cells []string
		for _, cell := range row {
			if cell.Number != nil {
				cell.Text = fmt.Sprint("#", *cell.Number)
			}
			cells = append(cells, cell.Text)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, " / ")
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "Name,Zip,Price\n\"Café, 5\"\" cup\",01234,1234.5\nZoë,10001,-2\n"
	for name, content := range map[string]string{
		"clean":           clean,
		"CRLF and BOM":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"Windows-1252":    strings.NewReplacer("é", "\xe9", "ë", "\xeb").Replace(clean),
		"semicolons":      "Name;Zip;Price\nCafé, 5\" cup;01234;1.234,50\nZoë;10001;-2,0",
		"declared":        "sep=|\nName|Zip|Price\nCafé, 5\" cup|01234|1 234,5\nZoë|10001|−2",
		"tabs":            "Name\tZip\tPrice\nCafé, 5\" cup\t01234\t$1,234.50\nZoë\t10001\t($2.00)\n",
		"titles and gaps": "Sales, 2024\n,,\n\n" + strings.ReplaceAll(clean, "\n", "\n\n") + ",,\n",
		"spaced quotes":   "\"Name\", \"Zip\", \"Price\"\n\"Café, 5\"\" cup\" , \"01234\", 1234.5\nZoë,10001, -2\n",
	} {
		encoding := map[string]api.TextEncoding{"Windows-1252": api.EncodingWestern}[name]
		shown := must(view(content, encoding))
		if got := values(shown); got != `Name|Zip|Price / Café, 5" cup|01234|#1234.5 / Zoë|10001|#-2` || len(shown.Notes) > 0 || shown.NotUTF8 {
			t.Errorf("%s: %s %v", name, got, shown.Notes)
		}
	}
}

func TestNumbersAreToldFromText(t *testing.T) {
	for _, test := range []struct{ content, want, note string }{
		{"a\t+4915112345\t612 345 678\t4111111111111111\t12E3\t192.168.100.200\t(1)\t1.2.3\t2024-02-30", "", ""},
		{"1e-7\t12.5%\t49,00 €\t1'234.5\t.5\t2024-01-31", "#1e-07|#0.125|#49|#1234.5|#0.5|#45322", ""},
		{"2024/1/31\t31.01.2024\t31 Jan 2024\tJanuary 31, 2024\t49.25-", "#45322|#45322|#45322|#45322|#-49.25", ""},
		{"a,b\n01/02/2024,01/02/2024\n31/01/2024,1/31/2024", "a|b / #45323|#45293 / #45322|#45322", ""},
		{"a,b\nx,01/02/2024", "a|b / x|01/02/2024", "either the day or the month"},
		{"a,b\nx,1.234", "a|b / x|#1.234", ""},
		{"a,b\nx,\"1,234\"", "a|b / x|#1234", `"1,234", which is taken as 1234`},
		{"a,b\nx,1.234\ny,12.500 €", "a|b / x|#1.234 / y|#12.5", "taken as 12.5"},
		{"a,b\nx,€1.299", "a|b / x|#1.299", "taken as 1.299"},
		{"a,b\nx,$1.299", "a|b / x|#1.299", "taken as 1.299"},
		{"+5.2%\t+$12.00\t+3 €\t+0.5", "#0.052|#12|#3|#0.5", ""},
		{"+49\t+33.612345678\t+34.612.345\t+1 555 123\t+-1.5\t(+1.5)", "", ""},
		{"Product,01,02\nx,5,6\ny,7,08", "Product|01|02 / x|#5|6 / y|#7|08", ""},
		{"a;b\nx;1.234\ny;7", "a|b / x|1.234 / y|#7", "stays text"},
		{"a;b\n0,5;1.234", "a|b / #0.5|#1234", "taken as 1234"},
		{"a;b\nx;1,234\ny;0,5", "a|b / x|#1.234 / y|#0.5", ""},
		{"a;b\nx;1,5\ny;2.5", "a|b / x|1,5 / y|#2.5", "both decimal points and decimal commas"},
		{"a;b\nx;1,5\ny;3,4,5", "a|b / x|1,5 / y|3,4,5", ""},
	} {
		shown := must(view(test.content, ""))
		if test.want == "" {
			test.want = strings.ReplaceAll(test.content, "\t", "|")
		}
		if got, notes := values(shown), strings.Join(shown.Notes, " "); got != test.want || !strings.Contains(notes, test.note) || (notes == "") != (test.note == "") {
			t.Errorf("%q gave %s, with the notes %q", test.content, got, notes)
		}
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for content, cause := range map[string]string{
		"a,b\n\n1,\"open\n2,x\n":              "a quote on line 3",
		"PK\x03\x04\x00":                      "binary",
		strings.Repeat(",", table.MaxColumns): "more than 16384 cells",
		"a\n" + strings.Repeat("x", 5<<20):    "line 2 of a.csv is longer",
	} {
		if _, err := view(content, ""); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	if !must(view("caf\xe9\n", "")).NotUTF8 {
		t.Error("bytes that are not UTF-8 went unnoticed")
	}
	if long := must(view(strings.Repeat("a,b\n", api.MaxTableCells), "")); !long.More || len(long.Rows) != api.MaxTableCells/2-1 {
		t.Errorf("a long table gave %d rows, and more is %v", len(long.Rows), long.More)
	}
	for text, cause := range map[string]string{"caf\xe9": "B1 of \"S\" is not UTF-8", strings.Repeat("🎉", 16_384): "32767 characters"} {
		if _, err := table.Plan([]table.Sheet{table.FromRows("S", [][]table.Cell{{{}, {Text: text}}})}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

// reopened writes sheets, and opens them with a reader that shares no code with the writer.
func reopened(sheets []table.Sheet) *excelize.File {
	var out bytes.Buffer
	must(0, must(table.Plan(sheets)).Write(&out))
	return must(excelize.OpenReader(&out))
}

func TestAWorkbookKeepsWhatItWasGiven(t *testing.T) {
	file := reopened(must(table.ParseText("## Sheet: Q1/Q2 <Café>\n" +
		"Item,Zip,Price,Share,Sold,Link,Note\n" +
		"Crème,01234,\"$1,049.50\",7.5%,2024-02-29,[Shop](https://example.com/?a=1&b=\"2\"),\"=HYPERLINK(\"\"x\"\")\"\n" +
		"東京,10001,-3,0.10,123456789012,https://example.com/é,[x](javascript:alert(1))\n" +
		"@SUM(1),+1,-1+2,\"a\n## Sheet: no\"\n" +
		"## Sheet: q1 q2 <café>\n1\n## Sheet:\n")))
	const sheet = "Q1 Q2 <Café>"
	if got := file.GetSheetList(); !slices.Equal(got, []string{sheet, "q1 q2 <café> (2)", "Sheet3"}) {
		t.Fatalf("the sheets are %q", got)
	}
	for cell, want := range map[string]struct{ shown, number, link string }{
		"A2": {shown: "Crème"}, "A3": {shown: "東京"}, "B2": {shown: "01234"}, "B3": {shown: "10001"},
		"C2": {shown: "$1,049.50", number: "1049.5"}, "C3": {shown: "-3", number: "-3"},
		"D2": {shown: "7.5%", number: "0.075"}, "D3": {shown: "0.10", number: "0.1"},
		"E2": {shown: "2024-02-29", number: "45351"}, "E3": {shown: "123456789012", number: "123456789012"},
		"F2": {shown: "Shop", link: "https://example.com/?a=1&b=%222%22"}, "F3": {shown: "https://example.com/é", link: "https://example.com/é"},
		"G2": {shown: `=HYPERLINK("x")`}, "G3": {shown: "[x](javascript:alert(1))"},
		"A4": {shown: "@SUM(1)"}, "B4": {shown: "+1"}, "C4": {shown: "-1+2"}, "D4": {shown: "a\n## Sheet: no"},
	} {
		got := want
		got.shown, got.number = must(file.GetCellValue(sheet, cell)), ""
		if must(file.GetCellType(sheet, cell)) != excelize.CellTypeInlineString {
			got.number = must(file.GetCellValue(sheet, cell, excelize.Options{RawCellValue: true}))
		}
		_, got.link, _ = file.GetCellHyperLink(sheet, cell)
		if formula := must(file.GetCellFormula(sheet, cell)); got != want || formula != "" {
			t.Errorf("%s is %+v with the formula %q, want %+v", cell, got, formula, want)
		}
	}
}

func TestAnyTextSurvivesCSVAndAWorkbook(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "é", "🎉", " ", ",", ";", "\t", "|", `"`, "\n", "<", "&", "=", "'", "\x01", "_x0041_", "_", "\uffff"})
	cell := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		rows := append([][]string{{"A", "B", "C"}}, rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 1, 5).Draw(t, "rows")...)
		var text strings.Builder
		must(0, csv.NewWriter(&text).WriteAll(rows))
		file := reopened(must(table.ParseText(text.String())))
		for y, row := range rows {
			for x, want := range row {
				if got := must(file.GetCellValue("Sheet1", must(excelize.CoordinatesToCellName(x+1, y+1)))); got != want {
					t.Fatalf("row %d, cell %d is %q, want %q", y, x, got, want)
				}
			}
		}
	})
}
