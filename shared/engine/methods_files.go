package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FilesList, (*Engine).listFiles)
	handle(api.FilesRead, (*Engine).readFile)
	handle(api.FilesWrite, (*Engine).writeFile)
}

func (e *Engine) withFiles(id string, work func(workspace.Tree) error) error {
	return e.withThread(id, func(t *thread) error {
		tree, err := t.store.Files()
		if err != nil {
			return err
		}
		return work(tree)
	})
}

// changeFiles commits the tree that edit returns as a new revision. The model is told the note with its
// next request, unless that is its first: it cannot have seen the files before.
func (e *Engine) changeFiles(id string, edit func(*change) (tree workspace.Tree, note string, err error)) (revised api.Revised, err error) {
	err = e.withThread(id, func(t *thread) error {
		return t.change(func(c *change) error {
			if err := c.checkRoom(); err != nil {
				return err
			}
			tree, note, err := edit(c)
			if err != nil || tree.Root() == c.At.Workspace {
				return err
			}
			if note != "" && c.At.Tip != 0 {
				err = c.saveNoting(note, tree)
			} else {
				err = c.apply(turn.Save(c.At.Head, c.At.State, tree.Root()))
			}
			revised.Revision = c.At.Head
			return err
		})
	})
	return revised, err
}

// saveNoting commits the user's change, which the write tool spares until the model has had the note.
func (c *change) saveNoting(note string, tree workspace.Tree) error {
	state := c.At.State.Noting(note)
	for changed, err := range workspace.Diff(c.Files(), tree) {
		if err != nil {
			return err
		}
		if state.Untold = state.Untold.With(changed.Path); state.Untold.Many {
			break
		}
	}
	return c.apply(turn.Save(c.At.Head, state, tree.Root()))
}

func unless(quiet bool, note string) string {
	if quiet {
		return ""
	}
	return note
}

func fileInfo(file workspace.File) api.FileInfo {
	info := api.FileInfo{Path: file.Path, Size: file.Size, Digest: file.Digest}
	switch {
	case file.Mode.IsDir():
		info.Kind = api.FileFolder
	case file.IsLink():
		info.Kind = api.FileLink
	default:
		info.Executable = file.Mode&0o100 != 0
	}
	return info
}

func (e *Engine) listFiles(_ context.Context, params api.FilesParams) (api.FilePage, error) {
	page := api.FilePage{Files: []api.FileInfo{}}
	limit, err := pageSize(params.Limit, 1000, 10_000)
	if err != nil {
		return page, err
	}
	err = e.withFiles(params.Thread, func(tree workspace.Tree) error {
		for file, err := range tree.List(params.After) {
			if page.More = len(page.Files) == limit; err != nil || page.More {
				return err
			}
			info := fileInfo(file)
			if file.IsLink() {
				if info.Target, err = tree.Target(file); err != nil {
					return err
				}
			}
			page.Files = append(page.Files, info)
		}
		return nil
	})
	return page, err
}

func (e *Engine) readFile(_ context.Context, params api.ReadParams) (part api.FileRange, err error) {
	err = e.withFiles(params.Thread, func(tree workspace.Tree) error {
		file, err := tree.Stat(params.Path)
		if err != nil {
			return err
		}
		if params.Offset < 0 || params.Offset > file.Size {
			return api.Errorf(api.Invalid, "The offset %d is outside %q, which has %d bytes.", params.Offset, file.Path, file.Size)
		}
		part = api.FileRange{Data: make([]byte, min(file.Size-params.Offset, api.MaxRangeBytes)), Size: file.Size, Digest: file.Digest}
		if n, err := tree.Reader(file).ReadAt(part.Data, params.Offset); n < len(part.Data) || (err != nil && !errors.Is(err, io.EOF)) {
			return err
		}
		return nil
	})
	return part, err
}

func (e *Engine) writeFile(_ context.Context, params api.WriteParams) (written api.FileInfo, err error) {
	write := func(content io.Reader) error {
		_, err := e.changeFiles(params.Thread, func(c *change) (workspace.Tree, string, error) {
			if err := checkDigest(c.Files(), params); err != nil {
				return c.Files(), "", err
			}
			tree, file, err := c.Files().Write(params.Path, content)
			written = fileInfo(file)
			return tree, unless(params.Quiet, fmt.Sprintf("The user saved %q. Read it before you rely on it or change it.", file.Path)), err
		})
		return err
	}
	switch {
	case (params.Data == nil) == (params.Transfer == ""):
		return written, api.Errorf(api.Invalid, "Give files.write either data or a transfer.")
	case params.Data != nil:
		if err = checkRange(*params.Data); err == nil {
			err = write(bytes.NewReader(*params.Data))
		}
		return written, err
	}
	err = e.transfers.withUpload(params.Transfer, func(content *io.SectionReader) error {
		if content.Size() > api.MaxFileBytes {
			return api.Errorf(api.Limit, "The file has %d bytes; the limit is %d MiB.", content.Size(), api.MaxFileBytes>>20)
		}
		return write(content)
	})
	if err == nil {
		e.transfers.close(params.Transfer)
	}
	return written, err
}

func checkDigest(tree workspace.Tree, params api.WriteParams) error {
	if params.IfDigest == nil {
		return nil
	}
	file, err := tree.Stat(params.Path)
	if err != nil && api.KindOf(err) != api.NotFound {
		return err
	}
	if file.Digest != *params.IfDigest {
		return api.Errorf(api.Conflict, "%q has changed since it was read. Read it again, and then save.", params.Path)
	}
	return nil
}
