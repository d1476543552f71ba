package table

import (
	"strings"
	"unicode/utf8"

	"bobbin/shared/api"
)

// View reads as much of a sheet as one answer holds.
func View(sheet Sheet) (api.Table, error) {
	view := api.Table{Titles: []string{}, Header: []Cell{}, Rows: [][]Cell{}}
	var seen survey
	cells, size := 0, 0
	for row, err := range sheet.Rows {
		if err != nil {
			return view, err
		}
		if filled(row) == 0 {
			continue
		}
		for _, cell := range row {
			size += len(cell.Text) + len(cell.Link)
			view.NotUTF8 = view.NotUTF8 || !utf8.ValidString(cell.Text)
		}
		if cells += len(row); len(view.Rows) > 0 && (cells > api.MaxTableCells || size > api.MaxRangeBytes) {
			view.More = true
			break
		}
		seen.add(row)
		view.Rows = append(view.Rows, row)
	}
	if len(view.Rows) == 0 {
		return view, nil
	}
	seen.decide(sheet.Semicolons)
	view.Notes = seen.notes
	for _, row := range view.Rows {
		for i := range row {
			row[i] = linked(row[i])
			if read, ok := seen.columns[i].value(row[i]); ok {
				row[i].Number = &read.number
			}
		}
	}
	header := headerRow(seen.top)
	for _, row := range view.Rows[:header] {
		var words []string
		for _, cell := range row {
			words = append(words, strings.Fields(cell.Text)...)
		}
		view.Titles = append(view.Titles, strings.Join(words, " "))
	}
	view.Header, view.Rows = view.Rows[header], view.Rows[header+1:]
	return view, nil
}
