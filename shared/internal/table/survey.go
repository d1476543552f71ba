package table

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// survey learns how a table writes its numbers, since "1,234" alone does not say.
type survey struct {
	columns []column
	// top holds the first rows, in which the header is.
	top   [][]Cell
	added int
	// notes says where a decimal mark had to be assumed, or could not be.
	notes []string
}

type column struct {
	// point and comma say that a cell is a number only with that decimal mark, and list that one is like "3,4,5".
	point, comma, list bool
	// lastPadded is the last row, from 1, whose cell has leading zeros.
	lastPadded int
	// codes says that such a cell is below the header, so that its neighbours are codes too.
	codes bool
	// doubtful is a cell that is another number with each mark.
	doubtful string
	dates    slashDates
	width    int

	// mark is the decimal mark. Without it, doubtful cells stay text.
	mark string
}

func (s *survey) add(row []Cell) {
	s.added++
	if len(s.top) < 2*mostTitleRows {
		s.top = append(s.top, row)
	}
	s.columns = append(s.columns, make([]column, max(len(row)-len(s.columns), 0))...)
	// A title runs on over the empty cells beside it, so it needs no wide column.
	title := len(s.top) <= mostTitleRows && filled(row) == 1
	for i, cell := range row {
		c, text := &s.columns[i], strings.TrimSpace(linked(cell).Text)
		if !title || len(text) < longTitle {
			c.width = max(c.width, utf8.RuneCountInString(text))
		}
		if cell.Number == nil {
			c.dates.add(text)
			c.addAmount(text, s.added)
		}
	}
}

const longTitle = 20

func (c *column) addAmount(text string, row int) {
	a, ok := parseAmount(text)
	if !ok {
		return
	}
	byPoint, point := a.read(".")
	byComma, comma := a.read(",")
	differ := point && comma && byPoint.number != byComma.number
	switch {
	case a.padded():
		c.lastPadded = row
	case point && !comma, differ && strings.ContainsAny(a.before, "$£¥₹₩") && strings.Contains(text, ","):
		c.point = true
	case comma && !point:
		c.comma = true
	case differ && (c.doubtful == "" || misleads(text)):
		c.doubtful = text
	case !point && strings.Contains(a.digits, ","):
		c.list = true
	}
}

// misleads is false of a bare "1.234", which in a table of commas is too usual to be worth a note.
func misleads(doubtful string) bool { return strings.ContainsAny(doubtful, ","+Currencies) }

// decide gives each column its mark: by its own cells, else by the other columns', else by the delimiter.
func (s *survey) decide(semicolons bool) {
	usual, header := s.usualMark(semicolons), headerRow(s.top)
	for i := range s.columns {
		c := &s.columns[i]
		c.codes = c.lastPadded > header+1
		if c.dates.doubtful != "" && !c.dates.known() {
			s.note(i, fmt.Sprintf("has %q, which stays text because either the day or the month could be first", c.dates.doubtful))
		}
		switch {
		case c.comma && c.point:
			s.note(i, "has both decimal points and decimal commas, so only the numbers with a point are numbers")
		case c.comma && c.list:
		case c.point:
			c.mark = "."
		case c.comma:
			c.mark = ","
		default:
			if c.mark = usual; c.doubtful != "" && (usual != "." || semicolons || misleads(c.doubtful)) {
				s.noteDoubt(i)
			}
		}
	}
}

func (s *survey) usualMark(semicolons bool) string {
	var point, comma bool
	for _, c := range s.columns {
		point, comma = point || c.point, comma || (c.comma && !c.list)
	}
	switch {
	case comma && !point:
		return ","
	case !comma && (point || !semicolons):
		return "."
	}
	return ""
}

func (s *survey) noteDoubt(at int) {
	c := s.columns[at]
	if read, ok := c.value(Cell{Text: c.doubtful}); ok {
		s.note(at, fmt.Sprintf("has %q, which is taken as %v", c.doubtful, read.number))
	} else {
		s.note(at, fmt.Sprintf("has %q, which stays text because its mark could be for thousands or for decimals", c.doubtful))
	}
}

const mostNotes = 3

func (s *survey) note(column int, text string) {
	if len(s.notes) < mostNotes {
		s.notes = append(s.notes, fmt.Sprintf("Column %s %s.", columnName(column), text))
	}
}

func (c column) value(cell Cell) (value, bool) {
	if cell.Number != nil {
		return value{number: *cell.Number}, true
	}
	text := strings.TrimSpace(cell.Text)
	if read, ok := unambiguous(text); ok {
		return read, true
	}
	if date, ok := c.dates.read(text); ok {
		return date, true
	}
	a, ok := parseAmount(text)
	if !ok || (c.codes && allDigits(text)) {
		return value{}, false
	}
	read, ok := a.read(cmp.Or(c.mark, "."))
	if other, also := a.read(","); c.mark == "" && also && other.number != read.number {
		return value{}, false
	}
	return read, ok
}

// columnName gives "A" for 0.
func columnName(column int) string {
	if column < 26 {
		return string(rune('A' + column))
	}
	return columnName(column/26-1) + columnName(column%26)
}
