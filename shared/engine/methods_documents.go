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
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.TablesRead, (*Engine).readTable)
	handle(api.TablesExport, (*Engine).exportTable)
	handle(api.DocumentsRead, (*Engine).readDocument)
}

// lentFile reads one version of a file. It holds the thread only for each block, so a long parse delays no turn.
type lentFile struct {
	workspace.File
	engine *Engine
	thread string
	block  []byte
	start  int64
}

const lentBlockBytes = 256 << 10

func (e *Engine) lendFile(thread, name string) (*lentFile, error) {
	lent := &lentFile{engine: e, thread: thread}
	err := e.withFiles(thread, func(tree workspace.Tree) (err error) {
		lent.File, err = tree.Stat(name)
		return err
	})
	return lent, err
}

func (f *lentFile) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) && err == nil {
		switch at := offset + int64(n); {
		case at < 0 || at >= f.Size:
			err = io.EOF
		case at >= f.start && at < f.start+int64(len(f.block)):
			n += copy(into[n:], f.block[at-f.start:])
		default:
			err = f.engine.withFiles(f.thread, func(tree workspace.Tree) error {
				block := make([]byte, min(f.Size-at, lentBlockBytes))
				_, err := io.ReadFull(io.NewSectionReader(tree.Reader(f.File), at, f.Size-at), block)
				if err == nil {
					f.block, f.start = block, at
				}
				return err
			})
		}
	}
	return n, err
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
