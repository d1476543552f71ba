package tools

import (
	"bytes"
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/table"
)

var (
	markdownRule = lazy.Regexp(`(?m)^\|( *:?-+:? *\|)+ *$`)
	fenced       = lazy.Regexp("(?s)^\\s*```\\w*\n(.*\n)```\\s*$")
)

func writeWorkbook(files *Files, args writeArgs) (string, error) {
	content := toLF.Replace(strings.TrimPrefix(args.Content, "\ufeff"))
	if inner := fenced().FindStringSubmatch(content); inner != nil {
		content = inner[1]
	}
	if start := strings.TrimSpace(content); start == "" || strings.HasPrefix(start, "[[") || strings.HasPrefix(start, "[{") ||
		strings.HasPrefix(start, "{") || markdownRule().MatchString(content) {
		return "", api.Errorf(api.Invalid, "the content of an .xlsx file must be CSV with a header row, not JSON or Markdown")
	}
	sheets, err := table.ParseText(content)
	if err != nil {
		return "", err
	}
	book, err := table.Plan(sheets)
	if err != nil {
		return "", err
	}
	var packed bytes.Buffer
	if err := book.Write(&packed); err != nil {
		return "", err
	}
	tree, file, err := files.Tree.Write(args.Path, &packed)
	if err != nil {
		return "", err
	}
	notes := book.Notes
	if old, err := files.Tree.Stat(args.Path); err == nil && old.Digest != file.Digest {
		notes = append(notes, "It replaces the earlier file whole, with any formulas and formatting that it had.")
	}
	if book.HasFormulaText() {
		notes = append(notes, "Cells that start with = are text, not formulas: write the results instead.")
	}
	files.Tree = tree
	var sizes []string
	for _, sheet := range book.Sheets {
		sizes = append(sizes, fmt.Sprintf("%q has %s of %s", sheet.Name, counted(sheet.RowCount, "row"), counted(sheet.ColumnCount(), "column")))
		if sheet.LongRow > 0 {
			notes = append(notes, fmt.Sprintf("Row %d of %q has more cells than its header: a cell with a comma needs quotes.", sheet.LongRow, sheet.Name))
		}
	}
	return strings.Join(append([]string{fmt.Sprintf("Wrote %s: %s.", file.Path, strings.Join(sizes, ", "))}, notes...), " "), nil
}
