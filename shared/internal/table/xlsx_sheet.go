package table

import (
	"bufio"
	"fmt"
	"math"
	"strconv"
	"strings"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/pace"
)

// Column widths, in characters.
const narrowest, widest = 9, 60

type sheetWriter struct {
	Planned
	styles *styles
	links  []link
}

type link struct{ cell, url string }

// write leaves a failure of out to its Flush.
func (s *sheetWriter) write(out *bufio.Writer) error {
	header := headerRow(s.top)
	fmt.Fprintf(out, `<worksheet %s>`, namespaces)
	if len(s.columns) > 0 {
		fmt.Fprintf(out, `<dimension ref="A1:%s%d"/><sheetViews><sheetView workbookViewId="0">`+
			`<pane ySplit="%d" topLeftCell="A%d" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`,
			columnName(len(s.columns)-1), s.RowCount, header+1, header+2)
		for i, c := range s.columns {
			fmt.Fprintf(out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, min(max(c.width+3, narrowest), widest))
		}
		fmt.Fprint(out, `</cols>`)
	}
	fmt.Fprint(out, `<sheetData>`)
	var pacer pace.Pacer
	number := 0
	for row, err := range s.Rows {
		if err != nil {
			return err
		}
		pacer.Step()
		number++
		if _, err := fmt.Fprintf(out, `<row r="%d">`, number); err != nil {
			return err
		}
		for i, cell := range row {
			s.writeCell(out, columnName(i)+strconv.Itoa(number), s.columns[i], linked(cell), number <= header+1)
		}
		fmt.Fprint(out, `</row>`)
	}
	fmt.Fprint(out, `</sheetData>`)
	if len(s.links) > 0 {
		fmt.Fprint(out, `<hyperlinks>`)
		for i, link := range s.links {
			fmt.Fprintf(out, `<hyperlink ref="%s" r:id="rId%d"/>`, link.cell, i+1)
		}
		fmt.Fprint(out, `</hyperlinks>`)
	}
	_, err := fmt.Fprint(out, `</worksheet>`)
	return err
}

func (s *sheetWriter) writeCell(out *bufio.Writer, place string, in column, cell Cell, heading bool) {
	var look style
	if heading {
		look.font = boldFont
	}
	if cell.Link != "" && len(s.links) < maxSheetLinks {
		s.links, look.font = append(s.links, link{place, cell.Link}), linkFont
	} else if cell.Link != "" {
		cell = Cell{Text: LinkText(cell)}
	}
	if read, ok := in.value(cell); ok {
		look.format = read.format
		fmt.Fprintf(out, `<c r="%s" s="%d"><v>%s</v></c>`, place, s.styles.index(look), spell(read.number))
		return
	}
	if cell.Text == "" {
		return
	}
	// Without the prefix, Excel would make a formula or a number of the text as soon as the cell is edited.
	look.prefixed = strings.ContainsRune("=+-@\t\r", rune(cell.Text[0])) || allDigits(cell.Text)
	look.wrapped = strings.Contains(cell.Text, "\n")
	fmt.Fprintf(out, `<c r="%s" s="%d" t="inlineStr"><is><t xml:space="preserve">%s</t></is></c>`, place, s.styles.index(look), escapeText(cell.Text))
}

// spell avoids an exponent where it can, as some readers take that for a fraction.
func spell(number float64) string {
	if size := math.Abs(number); size >= 1 && size < 1e16 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}

func (s *sheetWriter) relations() string {
	var all strings.Builder
	for i, link := range s.links {
		all.WriteString(relationTo(i+1, "hyperlink", markup.Replace(escapeURL(link.url)), ` TargetMode="External"`))
	}
	return relationsOpen + all.String() + `</Relationships>`
}

var (
	markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#13;")
	// unwritable is what XML cannot hold, and what would read as the escape for that.
	unwritable = lazy.Regexp(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)
)

func escapeText(text string) string {
	if strings.ContainsFunc(text, func(char rune) bool { return char < ' ' || char == '_' || char >= 0xfffe }) {
		text = unwritable().ReplaceAllStringFunc(text, func(found string) string {
			if found[0] == '_' {
				return "_x005F" + found
			}
			return fmt.Sprintf("_x%04X_", []rune(found)[0])
		})
	}
	return markup.Replace(text)
}

// escapeURL encodes what would make Excel call the whole file damaged.
func escapeURL(url string) string {
	var out strings.Builder
	for _, b := range []byte(url) {
		if b <= ' ' || b == 0x7f || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return strings.NewReplacer("\ufffe", "%EF%BF%BE", "\uffff", "%EF%BF%BF").Replace(out.String())
}
