package enginetest

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"slices"

	"bobbin/shared/api"
)

var treeChecks = []func(*trial){
	childrenComeInPages,
	namesAreFoundWhateverTheirSpelling,
	addingNeverReplaces,
	renameAndDeleteAreToldAndUndone,
	zipHoldsTheFilesAsTheyWere,
}

// addFolder takes pairs of a path and its content.
func (s subject) addFolder(name string, pairs ...string) string {
	s.t.Helper()
	params := api.AddParams{Thread: s.id, Name: name}
	var content []byte
	for pair := range slices.Chunk(pairs, 2) {
		params.Files, content = append(params.Files, api.AddedFile{Path: pair[0], Size: int64(len(pair[1]))}), append(content, pair[1]...)
	}
	params.Transfer = s.t.upload(content)
	return do(s.t, api.FilesAdd, params).Path
}

func pathsOf(files []api.FileInfo) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func childrenComeInPages(t *trial) {
	s := t.thread()
	s.addFolder("top", "a.txt", "1", "a/x", "2", "a/deep/y", "3", "a0", "4", "b/z", "5")
	var listed []string
	for params, more := (api.ChildrenParams{Thread: s.id, Folder: "top/", Limit: 1}), true; more; {
		page := do(t, api.FilesChildren, params)
		same(t, "the totals", []int64{page.Total, page.Bytes}, []int64{5, 5})
		listed, params.From, more = append(listed, pathsOf(page.Files)...), page.Next, page.Next != ""
	}
	same(t, "the children", listed, []string{"top/a.txt", "top/a", "top/a0", "top/b"})
	same(t, "the root", do(t, api.FilesChildren, api.ChildrenParams{Thread: s.id}).Files, []api.FileInfo{{Path: "top", Kind: api.FileFolder}})
}

func namesAreFoundWhateverTheirSpelling(t *trial) {
	s := t.thread()
	s.addFolder("d", "café/x.txt", "", "old/Cafe\u0301 menu.md", "", "my-cafe.md", "", "tea.md", "")
	find := func(query string, limit int) api.FoundFiles {
		return do(t, api.FilesFind, api.FindFilesParams{Thread: s.id, Query: query, Limit: limit})
	}
	same(t, "the matches", pathsOf(find(" CAFE ", 0).Files), []string{"d/old/Café menu.md", "d/my-cafe.md", "d/café/x.txt"})
	same(t, "the matches of two words", pathsOf(find(`menu old\`, 0).Files), []string{"d/old/Café menu.md"})
	best := find("café", 1)
	same(t, "the best", []any{pathsOf(best.Files), best.Total}, []any{[]string{"d/old/Café menu.md"}, int64(3)})
}

func addingNeverReplaces(t *trial) {
	s := t.thread()
	var uploads []string
	add := func(name, content string, files ...api.AddedFile) api.AddParams {
		transfer := t.upload([]byte(content))
		uploads = append(uploads, transfer)
		return api.AddParams{Thread: s.id, Folder: "in", Name: name, Transfer: transfer, Files: files}
	}
	for _, name := range []string{"a.txt", "a.txt", ".env", ".env", "x/y\\\n", ".."} {
		do(t, api.FilesAdd, add(name, name))
	}
	refuse(t, api.Invalid, api.FilesAdd, add("f", "1", api.AddedFile{Path: "../a.txt", Size: 1}), "outside")
	refuse(t, api.Invalid, api.FilesAdd, add("f", "1", api.AddedFile{Path: "a", Size: 2}), "add up")
	refuse(t, api.Invalid, api.FilesAdd, add("f", "", api.AddedFile{Path: "é"}, api.AddedFile{Path: "e\u0301"}), "both")
	for _, transfer := range uploads {
		do(t, api.TransfersClose, api.TransferRef{Transfer: transfer})
	}
	same(t, "a folder's name", s.addFolder("in", "b", "B"), "in (2)/")
	s.wantFiles("in (2)/b", "B", "in/.env", ".env", "in/.env (2)", ".env", "in/a (2).txt", "a.txt", "in/a.txt", "a.txt", "in/file", "..", "in/x_y__", "x/y\\\n")
}

func renameAndDeleteAreToldAndUndone(t *trial) {
	s := t.thread(callWrite("src/a", "A"), callWrite("src/lib/b", "B"), callWrite("srcs", "S"), Say("Made."), Say("Noted."))
	s.ask("Make them.")
	rename := func(path, to string) api.RenameParams { return api.RenameParams{Thread: s.id, Path: path, To: to} }
	refuse(t, api.Conflict, api.FilesRename, rename("srcs", "src"), "already exists")
	refuse(t, api.Invalid, api.FilesRename, rename("src/a", "srcs/a"), "not a folder")
	refuse(t, api.NotFound, api.FilesRename, rename("gone", "x"), "gone")
	same(t, "the new path", do(t, api.FilesRename, rename("src/", `src\old`)).Path, "src/old")
	s.wantFiles("src/old/a", "A", "src/old/lib/b", "B", "srcs", "S")

	refuse(t, api.Invalid, api.FilesDelete, api.DeleteParams{Thread: s.id, Path: "src"}, "folder")
	undo := api.UndoParams{Thread: s.id, Revision: do(t, api.FilesDelete, api.DeleteParams{Thread: s.id, Path: "src", Recursive: true}).Revision}
	s.wantFiles("srcs", "S")
	s.write("src/old/a", "new")
	refuse(t, api.Conflict, api.FilesUndo, undo, "src/old/a")
	do(t, api.FilesDelete, api.DeleteParams{Thread: s.id, Path: "src/old/a"})
	do(t, api.FilesUndo, undo)
	s.wantFiles("src/old/a", "A", "src/old/lib/b", "B", "srcs", "S")
	s.ask("And now?")
	t.wantText(s.wantRequests(5).Last().Text, `renamed "src" to "src/old"`, `deleted "src"`, `undid the last change to "src/old/a", "src/old/lib/b"`)
}

func zipHoldsTheFilesAsTheyWere(t *trial) {
	s, large := t.thread(), string(noise(1<<20+5000))
	refuse(t, api.NotFound, api.FilesZip, api.ZipParams{Thread: s.id}, "no files")
	s.addFolder("top", "März/a b.txt", "A\r\n", "März/empty", "", "large.bin", large)
	all, part := do(t, api.FilesZip, api.ZipParams{Thread: s.id}), do(t, api.FilesZip, api.ZipParams{Thread: s.id, Folder: "top/März"})
	s.write("top/large.bin", "changed meanwhile")
	for download, want := range map[api.Download]map[string]string{
		all:  {"top/März/a b.txt": "A\r\n", "top/März/empty": "", "top/large.bin": large},
		part: {"März/a b.txt": "A\r\n", "März/empty": ""},
	} {
		content, name := s.fetch(download)
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil || len(archive.File) != len(want) {
			t.Fatalf("%s is not a zip of %d files: %v", name, len(want), err)
		}
		for path, text := range want {
			if got, err := fs.ReadFile(archive, path); err != nil || string(got) != text {
				t.Errorf("%s has %d bytes for %s: %v", name, len(got), path, err)
			}
		}
	}
}
