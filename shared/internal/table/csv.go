package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

const (
	sampleBytes = 64 << 10
	sampleRows  = 100
	// maxLineBytes keeps a file that is not a table from becoming one huge row.
	maxLineBytes = 4 << 20
)

// Delimited reads CSV and its kin. open gives the text from its start, as UTF-8 with LF line ends.
// The delimiter is the one that parts most of the first rows, and most evenly, or else usual.
func Delimited(name string, usual rune, open func() io.Reader) (Sheet, error) {
	sample, err := io.ReadAll(io.LimitReader(open(), sampleBytes))
	if err != nil {
		return Sheet{}, err
	}
	if bytes.IndexByte(sample, 0) >= 0 {
		return Sheet{}, api.Errorf(api.Invalid, "%s is binary, not a table of text; if it is a workbook, give it the ending .xlsx", name)
	}
	delimiter, declared := declaredDelimiter(sample)
	if !declared {
		delimiter = evenDelimiter(sample, usual)
	}
	return Sheet{Name: name, Semicolons: delimiter == ';', Rows: func(yield func([]Cell, error) bool) {
		records(name, open(), delimiter, declared)(yield)
	}}, nil
}

const delimiters = ",;\t|"

// declaredDelimiter reads the first line "sep=;", which Excel obeys.
func declaredDelimiter(sample []byte) (rune, bool) {
	line, _, _ := bytes.Cut(sample, []byte("\n"))
	mark, found := strings.CutPrefix(strings.ToLower(strings.Trim(string(line), `"`)), "sep=")
	if !found || mark == "" || len(mark) > 1 || !strings.Contains(delimiters, mark) {
		return 0, false
	}
	return rune(mark[0]), true
}

func evenDelimiter(sample []byte, usual rune) rune {
	best, bestScore := usual, 0
	// On a tie the rarer marks win: "1,5;2,5" has two cells.
	for _, delimiter := range "\t;" + string(usual) + ",|" {
		widths := map[int]int{}
		var rows, parted, even int
		for row, err := range records("", bytes.NewReader(sample), delimiter, false) {
			if rows++; err != nil || rows > sampleRows {
				break
			}
			if len(row) > 1 {
				widths[len(row)]++
				parted, even = parted+1, max(even, widths[len(row)])
			}
		}
		score := 3*parted + even
		// A list of one column may have a stray mark in it.
		if score > bestScore && (3*parted > min(rows, sampleRows) || delimiter == usual) {
			best, bestScore = delimiter, score
		}
	}
	return best
}

// records leaves out empty lines. It parts the lines itself, because encoding/csv either refuses
// an inch mark in a cell, or lets a quote that is never closed swallow the rest of the file.
func records(name string, from io.Reader, delimiter rune, skipFirst bool) iter.Seq2[[]Cell, error] {
	return func(yield func([]Cell, error) bool) {
		lines := bufio.NewScanner(from)
		lines.Buffer(nil, maxLineBytes)
		var row rowParser
		var pacer pace.Pacer
		number, start := 0, 0
		for lines.Scan() {
			if number++; !row.quoted {
				start = number
			}
			if (skipFirst && number == 1) || (!row.quoted && len(lines.Bytes()) == 0) {
				continue
			}
			if number%64 == 0 {
				pacer.Step()
			}
			if row.take(lines.Text(), string(delimiter)); row.cell.Len() > maxLineBytes {
				break
			}
			if len(row.cells) > MaxColumns {
				yield(nil, api.Errorf(api.Limit, "line %d of %s has more than %d cells", start, name, MaxColumns))
				return
			}
			if !row.quoted {
				if !yield(row.cells, nil) {
					return
				}
				row.cells = make([]Cell, 0, len(row.cells))
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(nil, api.Errorf(api.Limit, "line %d of %s is longer than 4 MiB", number+1, name))
		case err != nil:
			yield(nil, err)
		case row.quoted:
			yield(nil, api.Errorf(api.Invalid, `a quote on line %d of %s is never closed; close it, and write a quote inside a quoted cell as ""`, start, name))
		}
	}
}

// rowParser gathers the cells of one row, which a quoted cell can carry over several lines.
type rowParser struct {
	cells  []Cell
	cell   strings.Builder
	quoted bool
}

func (r *rowParser) take(line, delimiter string) {
	if r.quoted {
		r.cell.WriteByte('\n')
	}
	for more := true; more && len(r.cells) <= MaxColumns; {
		if rest, opens := strings.CutPrefix(strings.TrimLeft(line, " "), `"`); opens && !r.quoted {
			line, r.quoted = rest, true
		}
		wasQuoted := r.quoted
		if line = r.takeQuoted(line); r.quoted {
			return
		}
		var text string
		text, line, more = strings.Cut(line, delimiter)
		if wasQuoted {
			if strings.TrimSpace(text) == "" {
				text = r.cell.String()
			} else {
				// Only a part of the cell was in quotes, so they belong to its text.
				text = `"` + r.cell.String() + `"` + text
			}
			r.cell.Reset()
		}
		r.cells = append(r.cells, Cell{Text: text})
	}
}

func (r *rowParser) takeQuoted(line string) (rest string) {
	for r.quoted {
		text, after, found := strings.Cut(line, `"`)
		if r.cell.WriteString(text); !found {
			return ""
		}
		if line, r.quoted = strings.CutPrefix(after, `"`); r.quoted {
			r.cell.WriteByte('"')
		}
	}
	return line
}

// sheetMark starts each sheet in the text form of a workbook.
const sheetMark = "## Sheet:"

// Text streams sheets as CSV, each under a line that names it. ParseText reads that form.
func Text(sheets []Sheet) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var line strings.Builder
		out := csv.NewWriter(&line)
		for _, sheet := range sheets {
			if !yield(sheetMark+" "+sheet.Title()+"\n", nil) {
				return
			}
			for row, err := range sheet.Rows {
				record := make([]string, len(row))
				for i, cell := range row {
					record[i] = LinkText(cell)
				}
				line.Reset()
				if err == nil {
					err = out.WriteAll([][]string{record})
				}
				text := line.String()
				if strings.HasPrefix(text, sheetMark) {
					text = `"` + record[0] + `"` + text[len(record[0]):]
				}
				if !yield(text, err) || err != nil {
					return
				}
			}
		}
	}
}

// ParseText reads CSV in which a line such as "## Sheet: Prices" starts a sheet.
func ParseText(text string) (sheets []Sheet, err error) {
	name, start, at := "", 0, 0
	end := func() error {
		body := text[start:at]
		if start == 0 && at < len(text) && strings.TrimSpace(body) == "" {
			return nil
		}
		sheet, err := Delimited(strings.TrimSpace("the sheet "+name), ',', func() io.Reader { return strings.NewReader(body) })
		sheet.Name = name
		sheets = append(sheets, sheet)
		return err
	}
	var row rowParser
	for line := range strings.Lines(text) {
		if title, starts := strings.CutPrefix(line, sheetMark); starts && !row.quoted {
			if err := end(); err != nil {
				return nil, err
			}
			name, start = strings.TrimSpace(title), at+len(line)
		} else {
			row.take(line, ",")
			row.cells = row.cells[:0]
		}
		at += len(line)
	}
	err = end()
	return sheets, err
}
