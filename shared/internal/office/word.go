package office

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/table"
)

// WordText streams a .docx file as Markdown, with its tracked changes accepted.
// The author's text is as typed, so that a model can quote and search it.
func WordText(name string, content io.ReaderAt, size int64) iter.Seq2[string, error] {
	return readWord(name, content, size, false)
}

// WordMarkdown is WordText for a viewer: the author's text is escaped, so that it is never taken for Markdown.
func WordMarkdown(name string, content io.ReaderAt, size int64) iter.Seq2[string, error] {
	return readWord(name, content, size, true)
}

func readWord(name string, content io.ReaderAt, size int64, escapes escaping) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		a, err := openArchive(name, content, size)
		if err == nil {
			err = (&document{archive: a, escapes: escapes, put: func(text string) bool { return yield(text, nil) }}).read()
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield("", err)
		}
	}
}

var errEnough = errors.New("the reader wants no more")

type document struct {
	archive
	escapes escaping
	put     func(string) bool
	outline
	// related belongs to the part that is being read.
	related         relations
	numbers         map[string]map[string]int
	started, inList bool
}

// asides are the parts beside the body, with the label that each of their entries gets.
var asides = map[string]struct{ entry, label string }{
	"footnotes": {"footnote", "Footnote"},
	"endnotes":  {"endnote", "Endnote"},
	"comments":  {"comment", "Comment"},
	"header":    {"hdr", "Page header"},
	"footer":    {"ftr", "Page footer"},
}

// label numbers the notes of a kind as Word does, in the order that the text refers to them.
func (d *document) label(kind, id string) string {
	if id == "" {
		return "[" + asides[kind].label + "]"
	}
	if d.numbers[kind] == nil {
		d.numbers[kind] = map[string]int{}
	}
	if d.numbers[kind][id] == 0 {
		d.numbers[kind][id] = len(d.numbers[kind]) + 1
	}
	return fmt.Sprintf("[%s %d]", asides[kind].label, d.numbers[kind][id])
}

func (d *document) read() (err error) {
	d.numbers = map[string]map[string]int{}
	if d.related, err = d.relations(d.main); err != nil {
		return err
	}
	if d.outline, err = d.readOutline(d.related); err != nil {
		return err
	}
	for block, err := range d.elements(d.main, "p", "tbl", "workbookPr", "sheets", "sldIdLst") {
		switch {
		case err != nil:
			return err
		case block.name == "p":
			mark, listed := d.mark(block.child("pPr"))
			err = d.emit(mark, d.escapes.lineStarts(strings.TrimSpace(d.inline(block))), listed)
		case block.name == "tbl":
			err = d.emit("", d.table(block), false)
		default:
			err = d.unreadable(errors.New("it is not a Word document"))
		}
		if err != nil {
			return err
		}
	}
	return d.readAsides(d.related.inOrder)
}

func (d *document) readAsides(parts []relation) (err error) {
	seen := map[string]bool{}
	for _, part := range parts {
		aside, known := asides[part.kind]
		if !known || seen[partKey(part.target)] {
			continue
		}
		seen[partKey(part.target)] = true
		if d.related, err = d.relations(part.target); err != nil {
			return err
		}
		for entry, err := range d.elements(part.target, aside.entry) {
			if err != nil {
				return err
			}
			label := d.label(part.kind, entry.attribute("id")) + " "
			if author := entry.attribute("author"); author != "" {
				label += d.escapes.inline(author) + ": "
			}
			if err := d.emit(label, plaintext.OneLine(d.inline(entry)), false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *document) emit(mark, text string, listed bool) error {
	if text == "" {
		return nil
	}
	if d.started && (!listed || !d.inList) {
		mark = "\n" + mark
	}
	d.started, d.inList = true, listed
	if !d.put(mark + text + "\n") {
		return errEnough
	}
	return nil
}

func (d *document) inline(from *element) string {
	var text strings.Builder
	for _, child := range from.children {
		d.write(&text, child)
	}
	return text.String()
}

var signs = map[string]string{"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}

func (d *document) write(text *strings.Builder, from *element) {
	switch from.name {
	// Fallback repeats a text box for older programs.
	case "pPr", "rPr", "del", "moveFrom", "Fallback", "rt":
		return
	case "t":
		text.WriteString(d.escapes.inline(from.content()))
	case "footnoteReference", "endnoteReference", "commentReference":
		text.WriteString(d.label(strings.TrimSuffix(from.name, "Reference")+"s", from.attribute("id")))
	case "docPr":
		text.WriteString("[Picture" + strings.TrimSuffix(": "+d.escapes.inline(plaintext.OneLine(from.attribute("descr"))), ": ") + "]")
	case "hyperlink":
		if url := d.related.byID[from.attribute("id")].target; table.IsLink(url) {
			text.WriteString(table.LinkText(table.Cell{Text: d.inline(from), Link: url}))
			return
		}
	case "p":
		label, _, _ := d.count(from.child("pPr"))
		text.WriteString("\n" + label)
	default:
		text.WriteString(signs[from.name])
	}
	for _, child := range from.children {
		d.write(text, child)
	}
}

// within finds the outermost elements of a name, also inside a content control.
func within(from *element, name string) (found []*element) {
	for _, child := range from.children {
		if child.name == name {
			found = append(found, child)
		} else {
			found = append(found, within(child, name)...)
		}
	}
	return found
}

// wordColumns is the most that Word allows in a table.
const wordColumns = 63

func (d *document) table(from *element) string {
	var rows [][]string
	width := 0
	for _, row := range within(from, "tr") {
		if row.child("trPr").child("del") != nil {
			continue
		}
		cells := blanks(row.child("trPr").setting("gridBefore"), 0)
		for _, cell := range within(row, "tc") {
			cells = append(cells, strings.ReplaceAll(plaintext.OneLine(d.inline(cell)), "|", `\|`))
			cells = append(cells, blanks(cell.child("tcPr").setting("gridSpan"), 1)...)
		}
		rows, width = append(rows, cells), max(width, len(cells))
	}
	if width == 0 {
		return ""
	}
	rows[0] = append(rows[0], make([]string, width-len(rows[0]))...)
	lines := make([]string, len(rows))
	for i, cells := range rows {
		lines[i] = "| " + strings.Join(cells, " | ") + " |"
	}
	lines[0] += "\n|" + strings.Repeat("---|", width)
	return strings.Join(lines, "\n")
}

func blanks(count string, less int) []string {
	number, _ := strconv.Atoi(cmp.Or(count, "0"))
	return make([]string, max(min(number, wordColumns), less)-less)
}
