// Package folders is the native Folders port: the folders on disk that threads may link.
package folders

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"bobbin/companion/internal/durable"
	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// Offer lets the threads of the host in dir link the folder at path, and returns what folder.link takes.
// It works while another process has the host. No method does this, so no token can choose what is read from the disk.
func Offer(dir, path string) (api.FolderLink, error) {
	link, path, err := describeFolder(path)
	if err != nil {
		return link, err
	}
	own, _ := os.Stat(dir)
	for above, below := path, ""; above != below; above, below = filepath.Dir(above), above {
		if strings.EqualFold(filepath.Base(above), ".git") {
			return link, api.Errorf(api.Invalid, "Nothing is written under .git, so %s cannot be used. Choose the folder that holds it.", path)
		}
		if info, err := os.Stat(above); err == nil && os.SameFile(info, own) {
			return link, api.Errorf(api.Invalid, "%s is where Bobbin keeps its threads and keys. Choose another folder.", path)
		}
	}
	offers := filepath.Join(dir, "folders")
	if err = durable.MkdirAll(offers); err == nil {
		err = durable.Replace(filepath.Join(offers, link.Folder), func(file io.Writer) error {
			_, err := io.WriteString(file, path)
			return err
		})
	}
	if err != nil {
		return link, api.Errorf(api.Unavailable, "The folder could not be noted in %s: %w.", dir, err)
	}
	return link, nil
}

// ID is the id that Offer gives the folder at path.
func ID(path string) (string, error) {
	link, _, err := describeFolder(path)
	return link.Folder, err
}

func describeFolder(given string) (link api.FolderLink, path string, err error) {
	if path, err = filepath.Abs(given); err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return link, "", api.Errorf(api.NotFound, "The folder %s cannot be used: %w.", given, err)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return link, "", api.Errorf(api.Invalid, "%s is not a folder.", given)
	}
	digest := sha256.Sum256([]byte(path))
	return api.FolderLink{Folder: fmt.Sprintf("%x", digest[:16]), Name: filepath.Base(path)}, path, nil
}

// Offered is the Folders port, for those that were offered to the host in Dir.
type Offered struct{ Dir string }

var folderIDForm = regexp.MustCompile(`^[0-9a-f]{32}$`)

// Open implements engine.Folders.
func (f Offered) Open(_ context.Context, id string) (engine.Folder, error) {
	var path []byte
	err := fs.ErrNotExist
	if folderIDForm.MatchString(id) {
		path, err = os.ReadFile(filepath.Join(f.Dir, "folders", id))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("this host was not offered it, as `bobbin run` in that folder would do")
	} else if err != nil {
		return nil, err
	}
	own, err := os.Stat(f.Dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(string(path))
	if err != nil {
		return nil, err
	}
	return folder{root: root, own: own}, nil
}
