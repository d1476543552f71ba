package office_test

import (
	"archive/zip"
	"bytes"
	"iter"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"bobbin/shared/api"
	"bobbin/shared/internal/office"
	"bobbin/shared/internal/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func joined(pieces iter.Seq2[string, error]) (string, error) {
	var all strings.Builder
	for piece, err := range pieces {
		if err != nil {
			return "", err
		}
		all.WriteString(piece)
	}
	return all.String(), nil
}

func wordText(data []byte) (string, error) {
	return joined(office.WordText("a.docx", bytes.NewReader(data), int64(len(data))))
}

func workbookText(data []byte) (string, error) {
	book, err := office.OpenWorkbook("a.xlsx", bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", err
	}
	text, err := joined(table.Text(book.Sheets))
	return text + strings.Join(book.Notes(), " "), err
}

// packed is a package of names and contents, whose main part is main.xml.
func packed(parts ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	parts = append(parts, "_rels/.rels", `<Relationship Id="1" Type="x/officeDocument" Target="/main.xml"/>`)
	for i := 0; i < len(parts); i += 2 {
		must(must(archive.Create(parts[i])).Write([]byte(parts[i+1])))
	}
	must(0, archive.Close())
	return out.Bytes()
}

func oneSheet(sheet string) []byte {
	return packed("main.xml", `<sheet name="S" r:id="s"/>`, "s.xml", sheet, "t.xml", "<si><t>"+strings.Repeat("x", 30_000)+"</t></si>",
		"_rels/main.xml.rels", `<Relationship Id="s" Type="x/worksheet" Target="s.xml"/><Relationship Id="t" Type="x/sharedStrings" Target="t.xml"/>`)
}

func TestADocumentSavedByLibreOffice(t *testing.T) {
	want := "# Mietvertrag für die Bäckerei\n\nRent is 1 200 € a month, see [the terms](https://example.com/terms?a=1&b=2).[Footnote 1]\n\n" +
		"## Duties\n\n1. Pay on time\n   a. by transfer\n   b. in euros\n2. Sweep the yard\n- Keys: 3\n\n" +
		"| Room | Size | Use |\n|---|---|---|\n| Shop \\| front |  | 日本語 |\n\n[Footnote 1] Without heating.\n"
	if got := must(wordText(must(os.ReadFile("testdata/lease.docx")))); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestADocumentReadsAsItsAuthorLastSawIt(t *testing.T) {
	got := must(wordText(packed(
		"main.xml", `<w:p><w:pPr><w:pStyle w:val="berschrift2"/><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Titel</w:t></w:r></w:p>`+
			`<w:sdt><w:p><w:r><w:t>Due in </w:t></w:r><w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>14</w:t></w:r></w:ins>`+
			`<w:r><w:instrText>PAGE</w:instrText><w:tab/><w:t>days</w:t><w:commentReference w:id="0"/></w:r></w:p></w:sdt>`+
			`<w:p><mc:Choice><wp:docPr descr="A plan"/><w:p><w:t>Boxed</w:t></w:p></mc:Choice><mc:Fallback><w:p><w:t>Boxed</w:t></w:p></mc:Fallback></w:p>`,
		"_rels/main.xml.rels", `<Relationship Id="1" Type="x/styles" Target="Styles.xml"/><Relationship Id="2" Type="x/comments" Target="c.xml"/>`,
		"styles.xml", `<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>`,
		"c.xml", `<w:comment w:id="0" w:author="Legal"><w:p><w:t>Too soon?</w:t></w:p></w:comment>`,
	)))
	if want := "## Titel\n\nDue in 14\tdays[Comment 1]\n\n[Picture: A plan]\nBoxed\n\n[Comment 1] Legal: Too soon?\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAWorkbookFromAnotherWriter(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		file := excelize.NewFile()
		must(0, file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
		tenth := 0.1
		cases := []struct {
			value        any
			format, want string
		}{
			{"Zoë, \"Z\"\nÅ", "", "\"Zoë, \"\"Z\"\"\nÅ\""},
			{"007", "", "007"},
			{1234, "00000", "01234"},
			{tenth + 0.2, "", "0.3"},
			{0.075, "0.0%", "7.5%"},
			{-1234.5, `#,##0.00\ [$€-407];[Red]-#,##0.00`, "-€1234.50"},
			{5, `"R$"\ 0.00`, "R$5.00"},
			{5, `[$R$-416]\ 0`, "R$5"},
			{5, `[$HK$-C04]0`, "HK$5"},
			{5, `_ "CHF"\ * 0`, "CHF 5"},
			{5, `0\ [$kr-41D]`, "kr 5"},
			{5, `0\ \k\r`, "kr 5"},
			{5, `[$-409]0_€`, "5"},
			{2.345, `0.0 "days"`, "2.345"},
			{123456789012345, "", "123456789012345"},
			{day, "[$-409]d-mmm-yy", "2024-02-29"},
			{day.Add(90 * time.Minute), "dd/mm/yyyy hh:mm", "2024-02-29 01:30:00"},
			{0.75, "h:mm AM/PM", "18:00:00"},
			{1.5, "[h]:mm", "36:00:00"},
			{true, "", "TRUE"},
			{"## Sheet: no", "", `"## Sheet: no"`},
		}
		lines := []string{"## Sheet: Sheet1"}
		for i, test := range cases {
			cell := must(excelize.CoordinatesToCellName(1, 2*i+1))
			must(0, file.SetCellValue("Sheet1", cell, test.value))
			if test.format != "" {
				must(0, file.SetCellStyle("Sheet1", cell, cell, must(file.NewStyle(&excelize.Style{CustomNumFmt: &test.format}))))
			}
			lines = append(lines, test.want)
		}
		must(file.NewSheet("Équipe"))
		must(0, file.SetSheetRow("Équipe", "B1", &[]any{"Shop", nil, "Disk"}))
		must(0, file.SetCellHyperLink("Équipe", "B1", "https://example.com/a", "External"))
		must(0, file.SetCellHyperLink("Équipe", "D1", "file:///c:/a.exe", "External"))
		must(0, file.SetSheetVisible("Équipe", false))
		want := strings.Join(lines, "\n") + "\n## Sheet: Équipe (hidden)\n,[Shop](https://example.com/a),,Disk\n"
		if got := must(workbookText(must(file.WriteToBuffer()).Bytes())); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestAFormulaGivesItsResultOrSaysThatItHasNone(t *testing.T) {
	got := must(workbookText(oneSheet(`<x:row><x:c><x:f>1+2</x:f><x:v>3</x:v></x:c><x:c t="e"><x:v>#DIV/0!</x:v></x:c><x:c><x:f>A1*2</x:f><x:v/></x:c></x:row>`)))
	if !strings.HasPrefix(got, "## Sheet: S\n3,#DIV/0!,=A1*2\n") || !strings.Contains(got, "no saved result") {
		t.Errorf("got %q", got)
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	lease := must(os.ReadFile("testdata/lease.docx"))
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	must(archive.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", Method: zip.Deflate, UncompressedSize64: 1 << 31}))
	must(0, archive.Close())
	for _, test := range []struct {
		read  func([]byte) (string, error)
		data  []byte
		kind  api.ErrorKind
		cause string
	}{
		{wordText, nil, api.Invalid, "is damaged"},
		{wordText, lease[:len(lease)/2], api.Invalid, "is damaged"},
		{wordText, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), api.Invalid, "has a password"},
		{wordText, must(excelize.NewFile().WriteToBuffer()).Bytes(), api.Invalid, "not a Word document"},
		{wordText, packed("main.xml", "<p><t>cut"), api.Invalid, "is damaged"},
		{wordText, packed("main.xml", strings.Repeat("<p>", 5000)), api.Limit, "too large"},
		{wordText, bomb.Bytes(), api.Limit, "128 MiB"},
		{wordText, packed("main.xml", "", "_rels/main.xml.rels", `<Relationship Type="x/styles" Target="s.xml"/>`,
			"s.xml", strings.Repeat("<style>"+strings.Repeat(`<a b="" c="" d=""/>`, 1000)+"</style>", 600)), api.Limit, "too many"},
		{workbookText, manySheets(1001, ""), api.Limit, "1000 sheets"},
		{workbookText, lease, api.Invalid, "no sheet"},
		{workbookText, []byte("a,b\n1,2\n"), api.Invalid, "not the kind of file"},
		{workbookText, oneSheet(`<row><c t="s"><v>7</v></c></row>`), api.Invalid, "is missing"},
		{workbookText, oneSheet(`<row><c r="ZZZZZZZZZZZZZZZZ1"><v>7</v></c></row>`), api.Invalid, "outside its sheet"},
		{workbookText, oneSheet("<row>" + strings.Repeat(`<c t="s"><v>0</v></c>`, 1000) + "</row>"), api.Limit, "4 MiB"},
	} {
		if _, err := test.read(test.data); api.KindOf(err) != test.kind || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("want %s with %q, got %v", test.kind, test.cause, err)
		}
	}
}

func manySheets(count int, sheet string) []byte {
	return packed("main.xml", strings.Repeat(`<sheet name="S" r:id="s"/>`, count), "s.xml", sheet,
		"_rels/main.xml.rels", `<Relationship Id="s" Type="x/worksheet" Target="s.xml"/>`)
}

func TestSheetsThatNameOnePartShareABudget(t *testing.T) {
	data := manySheets(300, "<row><c><v>1</v></c></row>"+strings.Repeat(" ", 1<<20))
	var last error
	for _, sheet := range must(office.OpenWorkbook("a.xlsx", bytes.NewReader(data), int64(len(data)))).Sheets {
		for _, last = range sheet.Rows {
			break
		}
	}
	if api.KindOf(last) != api.Limit {
		t.Errorf("got %v", last)
	}
}

func TestNumberingRunsThroughATable(t *testing.T) {
	const item = `<p><pPr><numPr><numId val="1"/></numPr></pPr><t>x</t></p>`
	got := must(wordText(packed("main.xml", item+"<tbl><tr><tc>"+item+"</tc></tr></tbl>"+item,
		"_rels/main.xml.rels", `<Relationship Type="x/numbering" Target="n.xml"/>`,
		"n.xml", `<abstractNum abstractNumId="0"><lvl><lvlText val="%1."/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>`)))
	if got != "1. x\n\n| 2. x |\n|---|\n\n3. x\n" {
		t.Errorf("got %q", got)
	}
}

func TestTextIsEscapedOnlyForAViewer(t *testing.T) {
	for typed, want := range map[string]string{
		"2*3*4 [a](https://b)": `2\*3\*4 \[a\](https://b)`,
		"# _a_ b_c_d":          `\# \_a\_ b_c_d`,
		`1999. C:\`:            `1999\. C:\\`,
	} {
		data := packed("main.xml", "<p><t>"+typed+"</t></p>")
		shown := must(joined(office.WordMarkdown("a.docx", bytes.NewReader(data), int64(len(data)))))
		if read := must(wordText(data)); shown != want+"\n" || read != typed+"\n" {
			t.Errorf("%q is shown as %q and read as %q", typed, shown, read)
		}
	}
}
