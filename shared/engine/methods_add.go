package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FilesAdd, (*Engine).addFiles)
}

func (e *Engine) addFiles(_ context.Context, params api.AddParams) (added api.Added, err error) {
	err = e.transfers.withUpload(params.Transfer, func(content *io.SectionReader) error {
		files := params.Files
		if len(files) == 0 {
			files = []api.AddedFile{{Size: content.Size()}}
		}
		if err := checkAdded(params.Name, files, content.Size()); err != nil {
			return err
		}
		_, err := e.changeFiles(params.Thread, func(c *change) (workspace.Tree, string, error) {
			tree := c.Files()
			top, err := unusedPath(tree, params.Folder, params.Name)
			if err != nil {
				return tree, "", err
			}
			if added.Path = top; len(params.Files) > 0 {
				added.Path += "/"
			}
			tree, err = storeAdded(tree, top, files, content)
			return tree, unless(params.Quiet, fmt.Sprintf("The user added %q.", added.Path)), err
		})
		return err
	})
	if err == nil {
		e.transfers.close(params.Transfer)
	}
	return added, err
}

func checkAdded(name string, files []api.AddedFile, uploaded int64) error {
	var sum int64
	for _, file := range files {
		if file.Size < 0 {
			return api.Errorf(api.Invalid, "The size of %.200q is negative.", file.Path)
		}
		if sum += file.Size; file.Size > api.MaxFileBytes {
			return api.Errorf(api.Limit, "%.200q has %d bytes; the limit is %d MiB.", cmp.Or(file.Path, name), file.Size, api.MaxFileBytes>>20)
		}
	}
	if sum != uploaded {
		return api.Errorf(api.Invalid, "The sizes of the files add up to %d bytes, but the upload has %d.", sum, uploaded)
	}
	return workspace.CheckTotals(int64(len(files)), sum)
}

// storable replaces what a name on a disk may hold, and one in a workspace may not.
func storable(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '\\' || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
}

// unusedPath is a name's path in a folder, numbered if that is taken.
func unusedPath(tree workspace.Tree, folder, name string) (string, error) {
	folder, err := workspace.CleanFolder(folder)
	if err != nil {
		return "", err
	}
	if name = strings.ReplaceAll(storable(name), "/", "_"); strings.Trim(name, ".") == "" {
		name = "file"
	}
	ending := path.Ext(strings.TrimLeft(name, "."))
	for number, candidate := 2, name; ; number++ {
		cleaned, err := workspace.Clean(path.Join(folder, candidate))
		if err != nil {
			return "", err
		}
		if taken, err := tree.Entry(cleaned); err != nil || taken == nil {
			return cleaned, err
		}
		candidate = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, ending), number, ending)
	}
}

func storeAdded(tree workspace.Tree, top string, files []api.AddedFile, content io.Reader) (workspace.Tree, error) {
	edits, seen := make([]workspace.Change, len(files)), make(map[string]bool, len(files))
	var pacer pace.Pacer
	for at, file := range files {
		pacer.Step()
		name, err := workspace.Clean(path.Join(top, storable(file.Path)))
		switch {
		case err != nil:
			return tree, err
		case !strings.HasPrefix(name+"/", top+"/"):
			return tree, api.Errorf(api.Invalid, "The path %.200q leads outside its folder.", file.Path)
		case seen[name]:
			return tree, api.Errorf(api.Invalid, "Two of the files would both be %q. Rename one.", name)
		}
		stored, err := tree.Store(workspace.DefaultMode, io.LimitReader(content, file.Size))
		if err != nil {
			return tree, err
		}
		edits[at], seen[name] = workspace.Change{Path: name, After: &stored}, true
	}
	return tree.Apply(edits)
}
