package table

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/flate"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"bobbin/shared/api"
)

// Excel's limits.
const (
	MaxColumns    = 16_384
	maxRows       = 1_048_576
	maxCellUnits  = 32_767
	maxNameUnits  = 31
	maxSheetLinks = 65_530
	maxFormats    = 200
	maxSheets     = 255
)

// Workbook is sheets that have been checked, and so can be written.
type Workbook struct {
	Sheets []Planned
	// Notes says what was assumed about numbers.
	Notes []string

	formulaText bool
}

// HasFormulaText reports whether a cell looks like a formula. It is written as text all the same.
func (w *Workbook) HasFormulaText() bool { return w.formulaText }

// Planned is a sheet of a Workbook, under the name that Excel allows.
type Planned struct {
	Sheet
	RowCount int
	// LongRow is the first row with more cells than the header, or 0.
	LongRow int
	survey
}

// ColumnCount is the length of the longest row.
func (p Planned) ColumnCount() int { return len(p.columns) }

// Plan reads the sheets through once, and refuses what a workbook cannot hold.
func Plan(sheets []Sheet) (*Workbook, error) {
	if len(sheets) > maxSheets {
		return nil, api.Errorf(api.Limit, "there are %d sheets, and the limit is %d", len(sheets), maxSheets)
	}
	book, taken := &Workbook{}, map[string]bool{"history": true}
	for _, sheet := range sheets {
		plan := Planned{Sheet: sheet}
		plan.Name = sheetName(sheet.Name, len(book.Sheets)+1, taken)
		for row, err := range sheet.Rows {
			if plan.RowCount++; err == nil {
				err = checkRow(row, plan.RowCount, plan.Name)
			}
			if err != nil {
				return nil, err
			}
			plan.add(row)
			book.formulaText = book.formulaText || slices.ContainsFunc(row, func(cell Cell) bool { return strings.HasPrefix(cell.Text, "=") })
			if plan.RowCount > 1 && plan.LongRow == 0 && len(plan.top[0]) > 1 && len(row) > len(plan.top[0]) {
				plan.LongRow = plan.RowCount
			}
		}
		plan.decide(sheet.Semicolons)
		for _, note := range plan.notes {
			if len(sheets) > 1 {
				note = plan.Name + ": " + note
			}
			book.Notes = append(book.Notes, note)
		}
		book.Sheets = append(book.Sheets, plan)
	}
	return book, nil
}

func checkRow(row []Cell, number int, sheet string) error {
	if number > maxRows || len(row) > MaxColumns {
		return api.Errorf(api.Limit, "the sheet %q has more than the %d rows or %d columns that Excel allows; split it", sheet, maxRows, MaxColumns)
	}
	for i, cell := range row {
		if !utf8.ValidString(cell.Text) {
			return api.Errorf(api.Invalid, "cell %s%d of %q is not UTF-8, so its accents would be lost; name the file's encoding, or save it as CSV UTF-8", columnName(i), number, sheet)
		}
		if len(cell.Text) > maxCellUnits && units(cell.Text) > maxCellUnits {
			return api.Errorf(api.Limit, "cell %s%d of %q has more than the %d characters that Excel allows; shorten it", columnName(i), number, sheet, maxCellUnits)
		}
	}
	return nil
}

// units is a text's length as Excel counts it.
func units(text string) (count int) {
	for _, char := range text {
		count += utf16.RuneLen(char)
	}
	return count
}

func sheetName(wanted string, place int, taken map[string]bool) string {
	stem := []rune(strings.Trim(strings.Map(func(char rune) rune {
		if !unicode.IsGraphic(char) || strings.ContainsRune(`[]:*?/\`, char) {
			return ' '
		}
		return char
	}, wanted), "' "))
	stem = stem[:min(len(stem), maxNameUnits)]
	for number, ending := 2, ""; ; number++ {
		for units(string(stem))+len(ending) > maxNameUnits {
			stem = stem[:len(stem)-1]
		}
		name := cmp.Or(strings.TrimRight(string(stem), "' "), fmt.Sprint("Sheet", place)) + ending
		if !taken[strings.ToLower(name)] {
			taken[strings.ToLower(name)] = true
			return name
		}
		ending = fmt.Sprintf(" (%d)", number)
	}
}

const (
	declaration   = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	standard      = "http://schemas.openxmlformats.org/"
	relationKinds = standard + "officeDocument/2006/relationships"
	namespaces    = `xmlns="` + standard + `spreadsheetml/2006/main" xmlns:r="` + relationKinds + `"`
	relationsOpen = `<Relationships xmlns="` + standard + `package/2006/relationships">`
	contentType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// packer writes the parts of a workbook, and keeps the first error.
type packer struct {
	archive *zip.Writer
	err     error
}

func (p *packer) part(name string, write func(*bufio.Writer) error) {
	var to io.Writer
	if p.err == nil {
		to, p.err = p.archive.Create(name)
	}
	if p.err == nil {
		out := bufio.NewWriterSize(to, 32<<10)
		_, _ = out.WriteString(declaration)
		p.err = cmp.Or(write(out), out.Flush())
	}
}

func (p *packer) text(name, content string) {
	p.part(name, func(out *bufio.Writer) error {
		_, err := out.WriteString(content)
		return err
	})
}

func relationTo(id int, kind, target, more string) string {
	return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"%s/>`, id, relationKinds, kind, target, more)
}

// Write streams the workbook as an .xlsx file. It holds no formula.
func (w *Workbook) Write(to io.Writer) error {
	var types, names, related strings.Builder
	for i, sheet := range w.Sheets {
		fmt.Fprintf(&types, `<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`, i+1, contentType)
		fmt.Fprintf(&names, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, markup.Replace(sheet.Name), i+1)
		related.WriteString(relationTo(i+1, "worksheet", fmt.Sprintf("worksheets/sheet%d.xml", i+1), ""))
	}
	out := packer{archive: zip.NewWriter(to)}
	out.archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	out.text("[Content_Types].xml", `<Types xmlns="`+standard+`package/2006/content-types">`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`+
		`<Default Extension="xml" ContentType="application/xml"/>`+
		`<Override PartName="/xl/workbook.xml" ContentType="`+contentType+`sheet.main+xml"/>`+
		`<Override PartName="/xl/styles.xml" ContentType="`+contentType+`styles+xml"/>`+types.String()+`</Types>`)
	out.text("_rels/.rels", relationsOpen+relationTo(1, "officeDocument", "xl/workbook.xml", "")+`</Relationships>`)
	out.text("xl/workbook.xml", `<workbook `+namespaces+`><bookViews><workbookView/></bookViews><sheets>`+names.String()+`</sheets></workbook>`)
	out.text("xl/_rels/workbook.xml.rels", relationsOpen+related.String()+relationTo(len(w.Sheets)+1, "styles", "styles.xml", "")+`</Relationships>`)
	looks := newStyles()
	for i, sheet := range w.Sheets {
		page := sheetWriter{Planned: sheet, styles: looks}
		out.part(fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1), page.write)
		if len(page.links) > 0 {
			out.text(fmt.Sprintf("xl/worksheets/_rels/sheet%d.xml.rels", i+1), page.relations())
		}
	}
	out.text("xl/styles.xml", looks.part())
	if out.err != nil {
		return out.err
	}
	return out.archive.Close()
}
