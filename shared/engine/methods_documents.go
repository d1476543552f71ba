package engine

import (
	"bufio"
	"context"
	"io"
	"path"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/office"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/table"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.TablesRead, (*Engine).readTable)
	handle(api.TablesExport, (*Engine).exportTable)
	handle(api.DocumentsRead, (*Engine).readDocument)
}

func (f *lentFile) delimited(encoding api.TextEncoding) (table.Sheet, error) {
	if err := plaintext.CheckEncoding(encoding); err != nil {
		return table.Sheet{}, err
	}
	usual := ','
	if strings.EqualFold(path.Ext(f.Path), ".tsv") {
		usual = '\t'
	}
	return table.Delimited(path.Base(f.Path), usual, func() io.Reader {
		return plaintext.NewReader(bufio.NewReader(io.NewSectionReader(f, 0, f.Size)), encoding)
	})
}

func (e *Engine) readTable(_ context.Context, params api.TableParams) (api.Table, error) {
	file, err := e.lendFile(params.Thread, params.Path)
	if err != nil {
		return api.Table{}, err
	}
	if !office.IsWorkbook(file.Path) {
		sheet, err := file.delimited(params.Encoding)
		if err != nil {
			return api.Table{}, err
		}
		return table.View(sheet)
	}
	book, err := office.OpenWorkbook(file.Path, file, file.Size)
	if err != nil {
		return api.Table{}, err
	}
	if params.Sheet < 0 || params.Sheet >= len(book.Sheets) {
		return api.Table{}, api.Errorf(api.NotFound, "%q has no sheet %d; the last is %d.", file.Path, params.Sheet, len(book.Sheets)-1)
	}
	view, err := table.View(book.Sheets[params.Sheet])
	for _, sheet := range book.Sheets {
		view.Sheets = append(view.Sheets, sheet.Title())
	}
	view.Notes = append(view.Notes, book.Notes()...)
	return view, err
}

func (e *Engine) exportTable(_ context.Context, params api.TableExportParams) (api.Download, error) {
	if (len(params.Rows) == 0) == (params.Path == "") {
		return api.Download{}, api.Errorf(api.Invalid, "Give tables.export either rows, or a thread and a path.")
	}
	sheet := table.FromRows("Table", params.Rows)
	if params.Path != "" {
		file, err := e.lendFile(params.Thread, params.Path)
		if err == nil {
			sheet, err = file.delimited(params.Encoding)
		}
		if err != nil {
			return api.Download{}, err
		}
		sheet.Name = strings.TrimSuffix(sheet.Name, path.Ext(sheet.Name))
	}
	book, err := table.Plan([]table.Sheet{sheet})
	if err != nil {
		return api.Download{}, err
	}
	id, err := e.transfers.download(func(to io.Writer) (string, error) {
		return strings.Join(book.Notes, " "), book.Write(to)
	})
	return api.Download{Transfer: id, Name: sheet.Name + ".xlsx"}, err
}

const documentBytes = 1 << 20

func (e *Engine) readDocument(_ context.Context, params api.DocumentParams) (api.Document, error) {
	file, err := e.lendFile(params.Thread, params.Path)
	if err != nil {
		return api.Document{}, err
	}
	var text strings.Builder
	for block, err := range office.WordMarkdown(file.Path, file, file.Size) {
		if err != nil {
			return api.Document{}, err
		}
		if text.WriteString(block); text.Len() > documentBytes {
			return api.Document{Markdown: transcript.Clip(text.String(), documentBytes), More: true}, nil
		}
	}
	return api.Document{Markdown: text.String()}, nil
}
