package cli

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bobbin/companion/internal/terminal"
	"bobbin/companion/internal/transfer"
	"bobbin/shared/api"
)

// withPack inspects the pack at a path, or else the one of that name.
func (s *session) withPack(named, only string, orInstalled bool, use func(api.PackSource, api.PackOffer) error) error {
	inspect := func(source api.PackSource) error {
		offer, err := call(s, api.PacksInspect, source)
		if err != nil {
			return err
		}
		return use(source, offer)
	}
	if strings.EqualFold(filepath.Base(named), "SKILL.md") {
		named = filepath.Dir(named)
	}
	info, err := os.Stat(named)
	if errors.Is(err, fs.ErrNotExist) {
		list, err := call(s, api.PacksList, api.Empty{})
		switch has := func(pack api.Pack) bool { return pack.Name == named }; {
		case err != nil:
			return err
		case orInstalled && slices.ContainsFunc(list.Packs, has):
			return inspect(api.PackSource{Installed: named})
		case slices.ContainsFunc(list.Examples, has):
			return inspect(api.PackSource{Example: named})
		}
		return api.Errorf(api.NotFound, "%q is no folder, zip or name from `bobbin pack list`.", named)
	} else if err != nil {
		return err
	}
	whole, _ := filepath.Abs(named)
	source, content := api.PackSource{Name: filepath.Base(whole), Folder: only}, new(bytes.Buffer)
	switch {
	case info.IsDir():
		source.Files, err = s.readPackFolder(os.DirFS(named), content)
	case info.Mode().IsRegular():
		_, err = appendFile(content, os.DirFS(filepath.Dir(whole)), source.Name)
	default:
		err = api.Errorf(api.Invalid, "%q is no folder or zip.", named)
	}
	if err != nil {
		return err
	}
	return transfer.Upload(s.ctx, s.engine, content, func(upload string) error {
		source.Transfer = upload
		if found, err := call(s, api.PacksBrowse, source); err != nil {
			return err
		} else if only == "" && len(found.Folders) > 1 {
			return api.Errorf(api.Invalid, "It holds several packs. Choose one with --only:\n  %s", strings.Join(found.Folders, "\n  "))
		}
		return inspect(source)
	})
}

var errPackTooLarge = api.Errorf(api.Limit, "A pack has at most %d files and %d MiB. Name the folder that holds its SKILL.md.", api.MaxPackFiles, api.MaxPackBytes>>20)

// readPackFolder follows no link, which could lead to any file of the user's.
func (s *session) readPackFolder(root fs.FS, content *bytes.Buffer) (files []api.AddedFile, err error) {
	err = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir():
			return s.ctx.Err()
		case !entry.Type().IsRegular():
			s.note(terminal.Plain, "%s is left out, as it is no regular file.", pathText(name))
			return nil
		case len(files) == api.MaxPackFiles:
			return errPackTooLarge
		}
		size, err := appendFile(content, root, name)
		files = append(files, api.AddedFile{Path: name, Size: size})
		return err
	})
	if err == nil && len(files) == 0 {
		err = api.Errorf(api.Invalid, "The folder has no files.")
	}
	return files, err
}

func appendFile(content *bytes.Buffer, root fs.FS, name string) (int64, error) {
	file, err := root.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	size, err := content.ReadFrom(io.LimitReader(file, int64(api.MaxPackBytes+1-content.Len())))
	if content.Len() > api.MaxPackBytes {
		err = errPackTooLarge
	}
	return size, err
}
