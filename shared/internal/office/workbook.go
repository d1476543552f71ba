package office

import (
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/table"
)

// maxRowBytes stops a row whose many cells all name one long shared text.
const maxRowBytes = 4 << 20

// Workbook is an open .xlsx file.
type Workbook struct {
	// Sheets holds at least one. Their rows are read on demand, and leave out the empty ones.
	Sheets []table.Sheet
	// Uncomputed counts the formulas read so far for which the file has no result.
	Uncomputed int

	archive
	shared   []string
	formats  []numberFormat
	from1904 bool
}

// OpenWorkbook reads all of a workbook but its cells.
func OpenWorkbook(name string, content io.ReaderAt, size int64) (*Workbook, error) {
	a, err := openArchive(name, content, size)
	if err != nil {
		return nil, err
	}
	related, err := a.relations(a.main)
	if err != nil {
		return nil, err
	}
	w := &Workbook{archive: a}
	for entry, err := range a.elements(a.main, "sheet", "workbookPr") {
		if err != nil {
			return nil, err
		}
		w.from1904 = w.from1904 || isOn(entry.attribute("date1904"))
		if to := related.byID[entry.attribute("id")]; to.kind == "worksheet" {
			if a.parts[partKey(to.target)] == nil {
				return nil, a.unreadable(errors.New("a sheet is missing"))
			}
			if len(w.Sheets) == maxSheets {
				return nil, a.tooLarge("it has more than 1000 sheets")
			}
			hidden := strings.HasSuffix(strings.ToLower(entry.attribute("state")), "hidden")
			w.Sheets = append(w.Sheets, table.Sheet{Name: entry.attribute("name"), Hidden: hidden, Rows: w.rows(to.target)})
		}
	}
	if len(w.Sheets) == 0 {
		return nil, a.unreadable(errors.New("it holds no sheet"))
	}
	for entry, err := range a.elements(related.first("sharedStrings"), "si") {
		if err == nil {
			err = a.keep(1)
		}
		if err != nil {
			return nil, err
		}
		w.shared = append(w.shared, richText(entry))
	}
	w.formats, err = a.numberFormats(related.first("styles"))
	return w, err
}

// Notes says what the rows that were read do not show by themselves.
func (w *Workbook) Notes() []string {
	if w.Uncomputed == 0 {
		return nil
	}
	return []string{"A cell that shows a formula has no saved result: open the file in a spreadsheet and save it."}
}

// escaped is how a workbook spells a character that XML cannot hold.
var escaped = lazy.Regexp(`_x[[:xdigit:]]{4}_`)

// richText leaves out the phonetic hints that Japanese workbooks keep beside a text.
func richText(item *element) string {
	var text strings.Builder
	text.WriteString(item.child("t").content())
	if item != nil {
		for _, run := range item.children {
			if run.name == "r" {
				text.WriteString(run.child("t").content())
			}
		}
	}
	return unescape(text.String())
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(code string) string {
		char, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(char))
	})
}

func (w *Workbook) rows(part string) iter.Seq2[[]table.Cell, error] {
	return func(yield func([]table.Cell, error) bool) {
		links, err := w.links(part)
		if err != nil {
			yield(nil, err)
			return
		}
		for row, err := range w.elements(part, "row") {
			var cells []table.Cell
			if err == nil {
				cells, err = w.cells(row, links)
			}
			if (len(cells) > 0 || err != nil) && (!yield(cells, err) || err != nil) {
				return
			}
		}
	}
}

// links maps cells to URLs. A sheet lists them after its rows.
func (w *Workbook) links(part string) (map[string]string, error) {
	related, err := w.relations(part)
	if err != nil || related.first("hyperlink") == "" {
		return nil, err
	}
	links := map[string]string{}
	for link, err := range w.keptElements(part, "hyperlink") {
		if err != nil {
			return nil, err
		}
		cell, _, _ := strings.Cut(link.attribute("ref"), ":")
		url := related.byID[link.attribute("id")].target
		if place := link.attribute("location"); url != "" && place != "" {
			url += "#" + place
		}
		if table.IsLink(url) {
			links[cell] = url
		}
	}
	return links, nil
}

func (w *Workbook) cells(row *element, links map[string]string) (cells []table.Cell, err error) {
	column, size := -1, 0
	for _, entry := range row.children {
		if entry.name != "c" {
			continue
		}
		place := entry.attribute("r")
		if column++; place != "" {
			column = columnOf(place)
		}
		cell, err := w.cell(entry)
		cell.Link = links[place]
		switch size += len(cell.Text) + len(cell.Link); {
		case err != nil:
			return nil, err
		case column < 0 || column >= table.MaxColumns:
			return nil, w.unreadable(errors.New("a cell is outside its sheet"))
		case size > maxRowBytes:
			return nil, w.tooLarge("one row of it holds more than 4 MiB of text")
		case cell.Text != "" || cell.Link != "":
			cells = append(cells, make([]table.Cell, max(column+1-len(cells), 0))...)
			cells[column] = cell
		}
	}
	return cells, nil
}

// columnOf gives 0 for "A1".
func columnOf(place string) int {
	column := 0
	for _, letter := range strings.ToUpper(place) {
		if letter < 'A' || letter > 'Z' || column > table.MaxColumns {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column - 1
}

func (w *Workbook) cell(entry *element) (table.Cell, error) {
	kind, value := entry.attribute("t"), entry.child("v").content()
	switch formula := entry.child("f"); {
	case kind == "inlineStr":
		return table.Cell{Text: richText(entry.child("is"))}, nil
	case value == "" && formula != nil && kind != "str":
		w.Uncomputed++
		return table.Cell{Text: "=" + formula.content()}, nil
	case value == "":
		return table.Cell{}, nil
	case kind == "s":
		at, err := strconv.Atoi(value)
		if err != nil || at < 0 || at >= len(w.shared) {
			return table.Cell{}, w.unreadable(errors.New("the text of a cell is missing"))
		}
		return table.Cell{Text: w.shared[at]}, nil
	case kind == "b":
		return table.Cell{Text: strings.ToUpper(strconv.FormatBool(isOn(value)))}, nil
	case kind != "" && kind != "n":
		return table.Cell{Text: unescape(value)}, nil
	}
	var format numberFormat
	if style, _ := strconv.Atoi(entry.attribute("s")); style >= 0 && style < len(w.formats) {
		format = w.formats[style]
	}
	return format.cell(value, w.from1904), nil
}
