package enginetest

import (
	"bobbin/shared/api"
)

var documentChecks = []func(*trial){
	statNamesTheVersion,
	tableBecomesAWorkbook,
}

func statNamesTheVersion(t *trial) {
	s := t.thread()
	stat := func() api.FileStats {
		return do(t, api.FilesStat, api.StatParams{Thread: s.id, Paths: []string{"none", "app", "../out", "app/a.js"}})
	}
	file := s.write("app/a.js", "one")
	first := stat()
	same(t, "the files", first.Files, []api.FileInfo{file})
	s.write("app/a.js", "two")
	same(t, "whether the version changed", stat().Version != first.Version, true)
	s.write("app/a.js", "one")
	same(t, "the version of the same files", stat().Version, first.Version)
	refuse(t, api.Limit, api.FilesStat, api.StatParams{Thread: s.id, Paths: make([]string, 10_001)}, "10000")
}

func tableBecomesAWorkbook(t *trial) {
	s := t.thread()
	s.write("Preise.csv", "Stand Mai\r\nOrt;PLZ;Preis\r\nK\xf6ln;01067;1.234,50\r\n")
	same(t, "notUtf8", do(t, api.TablesRead, api.TableParams{Thread: s.id, Path: "Preise.csv"}).NotUTF8, true)
	export := api.TableExportParams{Thread: s.id, Path: "Preise.csv"}
	refuse(t, api.Invalid, api.TablesExport, export, "not UTF-8")
	refuse(t, api.Invalid, api.TablesExport, api.TableExportParams{}, "either")

	export.Encoding = api.EncodingWestern
	download := do(t, api.TablesExport, export)
	whole := do(t, api.TransfersRead, api.TransferRead{Transfer: download.Transfer})
	do(t, api.TransfersClose, api.TransferRef{Transfer: download.Transfer})
	s.write(download.Name, string(whole.Data))
	same(t, "the workbook", do(t, api.TablesRead, api.TableParams{Thread: s.id, Path: "Preise.xlsx"}), api.Table{
		Sheets: []string{"Preise"}, Titles: []string{"Stand Mai"},
		Header: []api.TableCell{{Text: "Ort"}, {Text: "PLZ"}, {Text: "Preis"}},
		Rows:   [][]api.TableCell{{{Text: "Köln"}, {Text: "01067"}, {Text: "1234.50", Number: new(1234.5)}}},
	})
	refuse(t, api.NotFound, api.TablesRead, api.TableParams{Thread: s.id, Path: "Preise.xlsx", Sheet: 1}, "no sheet")
	refuse(t, api.Invalid, api.DocumentsRead, api.DocumentParams{Thread: s.id, Path: "Preise.xlsx"}, "not a Word document")
}
