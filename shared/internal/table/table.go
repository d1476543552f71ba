// Package table reads delimited text, tells its numbers from its text, and writes Excel workbooks.
package table

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
)

// Cell is one value of a table.
type Cell = api.TableCell

// Sheet is one table.
type Sheet struct {
	Name   string
	Hidden bool
	// Rows starts from the top each time. An error ends it.
	Rows iter.Seq2[[]Cell, error]
	// Semicolons parted its cells, as they do where a comma is the decimal mark.
	Semicolons bool
}

// Title is the sheet's name, and whether its author hid it.
func (s Sheet) Title() string {
	if s.Hidden {
		return s.Name + " (hidden)"
	}
	return s.Name
}

// FromRows makes a sheet of rows that are at hand.
func FromRows(name string, rows [][]Cell) Sheet {
	return Sheet{Name: name, Rows: func(yield func([]Cell, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}}
}

// maxLinkBytes is the longest address that Excel opens.
const maxLinkBytes = 2079

// IsLink allows only what is safe to click, so never a file or a script.
func IsLink(text string) bool {
	if len(text) > maxLinkBytes || !strings.Contains(text, ":") || strings.ContainsAny(text, " \t\r\n") {
		return false
	}
	parsed, err := url.Parse(text)
	return err == nil && (((parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != "") || (parsed.Scheme == "mailto" && parsed.Opaque != ""))
}

var markdownLink = lazy.Regexp(`(?s)^\[(.+)\]\((\S+)\)$`)

// linked finds the link of a cell that is a URL, or a link in Markdown.
func linked(cell Cell) Cell {
	text := strings.TrimSpace(cell.Text)
	switch {
	case IsLink(cell.Link):
		return cell
	case IsLink(text):
		return Cell{Text: cell.Text, Link: text}
	case strings.HasPrefix(text, "[") && strings.Count(text, "](") == 1:
		if parts := markdownLink().FindStringSubmatch(text); parts != nil && IsLink(parts[2]) {
			return Cell{Text: parts[1], Link: parts[2]}
		}
	}
	cell.Link = ""
	return cell
}

// LinkText spells a cell so that it keeps its link when it is read again.
func LinkText(cell Cell) string {
	if cell.Link == "" || cell.Link == cell.Text || cell.Text == "" {
		return strings.Join(slices.Compact([]string{cell.Text, cell.Link}), "")
	}
	return "[" + cell.Text + "](" + cell.Link + ")"
}

// mostTitleRows is how far down a header is looked for.
const mostTitleRows = 10

func filled(row []Cell) (count int) {
	for _, cell := range row {
		if strings.TrimSpace(cell.Text) != "" {
			count++
		}
	}
	return count
}

func hasDigit(cell Cell) bool { return strings.ContainsFunc(cell.Text, isDigit) }

// headerRow passes over the titles above a table: rows that fill far fewer cells than the rows below.
func headerRow(top [][]Cell) int {
	widest := 0
	for _, row := range top {
		widest = max(widest, filled(row))
	}
	for at, row := range top[:min(len(top), mostTitleRows)] {
		if at+1 < len(top) && filled(top[at+1]) == widest && len(row) < widest && !slices.ContainsFunc(top[at+1], hasDigit) {
			// A title with a comma in it.
			continue
		}
		// A header has no title over the column of row names, as in ",2024".
		if count := filled(row); 2*count > widest || (count > 0 && count == widest-1 && strings.TrimSpace(row[0].Text) == "") {
			return at
		}
	}
	return 0
}
