package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/enginetest"
)

// recordClip makes a short WebM video, in base64.
const recordClip = `new Promise((resolve) => {
	const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 90 });
	const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
	const painting = setInterval(() => canvas.getContext("2d").fillRect(Math.random() * 160, 40, 9, 9), 20);
	const parts = [];
	recorder.ondataavailable = ({ data }) => parts.push(data) && new Blob(parts).size > 500 && recorder.state === "recording" && recorder.stop();
	recorder.onstop = async () => (clearInterval(painting), resolve(new Uint8Array(await new Blob(parts).arrayBuffer()).toBase64()));
	recorder.start(100);
})`

// silence is a second of WAV.
var silence = "RIFF\x64\x1f\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\x40\x1f\x00\x00" + strings.Repeat("\x80", 8000)

// wantWorkbook opens a download with a reader that is not Bobbin's. A number is spelled #N, and a link follows its text.
func (s *panelScene) wantWorkbook(name string, want ...string) {
	s.t.Helper()
	file, err := excelize.OpenFile(s.browser.Download(name))
	if err != nil {
		s.t.Fatal(err)
	}
	defer file.Close()
	sheet := file.GetSheetName(0)
	rows, _ := file.GetRows(sheet, excelize.Options{RawCellValue: true})
	var got []string
	for y, row := range rows {
		for x := range row {
			cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
			if kind, _ := file.GetCellType(sheet, cell); kind != excelize.CellTypeInlineString {
				row[x] = "#" + row[x]
			}
			_, link, _ := file.GetCellHyperLink(sheet, cell)
			formula, _ := file.GetCellFormula(sheet, cell)
			row[x] = strings.TrimSpace(row[x] + " " + link + formula)
		}
		got = append(got, strings.Join(row, "|"))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%s holds %q, want %q.", name, got, want)
	}
}

func viewersShowFilesAndLoadNothing(s *panelScene) {
	outside := listen(s.t)
	away := "http://" + outside.host + "/"
	thread := s.quietThread(
		"report.md", "\ufeff# Café\r\n\r\n![Sales](img/a%20b.svg)\r\n\r\n![far]("+away+"a.png)\r\n\r\n<img src="+away+"> <link rel=preconnect href="+away+">\r\n\r\n[A link]("+away+")",
		"img/a b.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="60"><style>@import "`+away+`";</style><rect width="90" height="40" fill="teal"/>`+
			`<image href="`+away+`"/><script>fetch("`+away+`")</script><foreignObject><link xmlns="http://www.w3.org/1999/xhtml" rel="preconnect" href="`+away+`"/>`+
			`<iframe xmlns="http://www.w3.org/1999/xhtml" src="`+away+`"/></foreignObject></svg>`,
		"dot.png", string(gradientPNG()), "fake.png", `<img src="`+away+`">`,
		"data.json", "\xff\xfe"+strings.Join(strings.Split(`{"id":12345678901234567890,"tags":["<img src=`+away+`>",null],"none":{}}`, ""), "\x00")+"\x00",
		"cut.json", `{"a": 1,}`,
		"quiet.wav", silence, "list.mp4", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n"+away+"a.ts\n#EXT-X-ENDLIST\n",
		"paper.pdf", strings.Replace(pdfOf("Rent is due in May.", "The deposit is 900."), "/Type/Catalog", "/OpenAction<</S/URI/URI("+away+")>>/Type/Catalog", 1),
		"lease.docx", fileText(s.t, "../shared/internal/office/testdata/lease.docx"),
		"Preise.csv", "Stand Mai\r\nOrt;PLZ;Preis;Link\r\nZ\xfcrich;08001;1.234,50;"+away+"\r\n\xc4rzen;31855;99,00;=1+1\r\nBonn;53111;;<img src="+away+">\r\n",
	)
	s.open("#/thread/" + thread)
	view := func(path, shown string) {
		s.t.Helper()
		s.Run("location.hash = " + browser.Literal("#/files/"+thread+"?path="+url.QueryEscape(path)))
		s.WaitFor(shown)
	}
	says := func(text string) string {
		return `document.querySelector(".viewer")?.innerText.includes(` + browser.Literal(text) + `)`
	}

	view("report.md", says("Café")+` && document.querySelector(".viewer img")?.naturalWidth === 120`)
	s.look("viewer-markdown")
	view("img/a b.svg", says("120 × 60"))
	view("dot.png", says("240 × 160"))
	s.look("viewer-image")
	view("fake.png", says("This image is damaged"))
	view("cut.json", says("not valid JSON"))
	view("data.json", says("id: 12345678901234567890")+" && "+says("<img src="))
	s.look("viewer-json")
	view("quiet.wav", `document.querySelector("audio")?.duration === 1`)
	view("list.mp4", says("cannot play"))
	s.Activate()
	clip, _ := base64.StdEncoding.DecodeString(browser.Eval[string](s.Page, recordClip))
	s.putFiles(thread, "clip.webm", string(clip))
	view("clip.webm", `document.querySelector("video")?.videoWidth === 160`)
	s.look("viewer-video")
	view("paper.pdf", says("Rent is due in May.")+" && "+says("The deposit is 900.")+
		` && document.querySelector("canvas").getContext("2d").getImageData(0, 0, 200, 100).data.some((it) => it < 200)`)
	s.look("viewer-pdf")
	s.lookInTab("viewer-pdf")
	view("lease.docx", says("Mietvertrag für die Bäckerei"))

	view("Preise.csv", says("not UTF-8"))
	s.look("viewer-table")
	s.Click("Read as Western")
	s.wantTexts("td:first-child", "Zürich", "Ärzen", "Bonn")
	s.Click("Ort")
	s.wantTexts("td:first-child", "Ärzen", "Bonn", "Zürich")
	s.Click("Preis")
	s.wantTexts("td:first-child", "Ärzen", "Zürich", "Bonn")
	s.Click("Preis")
	s.wantTexts("td:first-child", "Zürich", "Ärzen", "Bonn")
	s.lookInTab("viewer-table")
	s.Click("Download as .xlsx")
	s.wantWorkbook("Preise.xlsx", "Stand Mai", "Ort|PLZ|Preis|Link", "Zürich|08001|#1234.5|"+away+" "+away, "Ärzen|31855|#99|=1+1", "Bonn|53111|#|<img src="+away+">")

	s.toolResult(thread, "write", map[string]any{"path": "book.xlsx", "content": "## Sheet: One\na\n1\n## Sheet: Two\nb\n2.50"})
	view("book.xlsx", says("1 row"))
	s.Choose("Sheet", "Two")
	s.wantTexts("td", "2.50")
	s.look("viewer-workbook")
	s.toolResult(thread, "write", map[string]any{"path": "book.xlsx", "content": "c\n3"})
	s.wantTexts("td", "3")
	outside.wantSilence(s.t, "A viewer")
}

func replyLoadsNothingUntilClicked(s *panelScene) {
	picture, link := listen(s.t), listen(s.t)
	s.begin(enginetest.Say(fmt.Sprintf("![Chart](http://%s/a.png) and [the shop](http://%s/)\n\n", picture.host, link.host) +
		"| Kettle | Code | Price |\n|---|---|--:|\n| **Crème** | 007 | $1,049.50 |\n| [Wren](https://wren.test/) | `=A1` | 12% |"))
	s.ask("Compare them", "Wren")
	s.Click("Download as .xlsx")
	s.wantWorkbook("Table.xlsx", "Kettle|Code|Price", "Crème|007|#1049.5", "Wren https://wren.test/|=A1|#0.12")
	for _, point := range browser.Eval[[][2]float64](s.Page, `[...document.querySelectorAll(".markdown p a")].map((it) => it.getClientRects()[0]).map(({ x, y }) => [x + 5, y + 5])`) {
		s.Do(chromedp.MouseEvent("mouseMoved", point[0], point[1]))
		s.look("reply-table")
	}
	link.wantSilence(s.t, "A link that was not clicked")
	s.Click("the shop")
	link.await(s.t, "A link that was clicked")
	picture.wantSilence(s.t, "An image that was not clicked")
}

func readGivesTheTextOfPDFs(s *panelScene) {
	var pages []string
	for page := range 30 {
		pages = append(pages, fmt.Sprintf("Clause %d.", page+1))
	}
	thread := s.quietThread("terms.pdf", pdfOf(pages...), "scan.pdf", pdfOf("", ""), "mixed.pdf", pdfOf("", "Words."), "cut.pdf", "%PDF-1.4\n",
		"lease.docx", fileText(s.t, "../shared/internal/office/testdata/lease.docx"))
	read := func(args map[string]any) string { return s.toolResult(thread, "read", args) }
	s.wantParts(read(map[string]any{"path": "terms.pdf"}), "## Page 1 of 30\nClause 1.\n", "Clause 30.")
	s.wantParts(read(map[string]any{"path": "terms.pdf", "from": 3, "lines": 2}), "## Page 2 of 30\nClause 2.\n\n[Lines 3-4 of the PDF's text. For more, read with from: 5.]")
	s.wantParts(read(map[string]any{"path": "scan.pdf"}), "error: scan.pdf has no text, so it may be a scan")
	s.wantParts(read(map[string]any{"path": "mixed.pdf"}), "(No text. See it with page: 1.)", "Words.")
	s.wantParts(read(map[string]any{"path": "cut.pdf"}), "error: cut.pdf is damaged")
	s.wantParts(read(map[string]any{"path": "lease.docx"}), "# Mietvertrag für die Bäckerei")
	read(map[string]any{"path": "terms.pdf", "page": 2})
	images := s.lastRequest().Images()
	if len(images) != 1 {
		s.t.Fatalf("The model was shown %d images.", len(images))
	}
	if page, _, err := image.DecodeConfig(bytes.NewReader(images[0].Data)); err != nil || page.Width < 1500 || page.Width > 1568 {
		s.t.Errorf("The page's image is %d wide: %v", page.Width, err)
	}
}
