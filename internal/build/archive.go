package build

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// archiveTime is every file's, so that the same files give the same archive.
var archiveTime = time.Date(2000, time.January, 1, 12, 0, 0, 0, time.UTC)

// Zip writes the files of dir into an archive, inside the folder top if that is not empty.
func Zip(dir, top, output string) error {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	err := eachFile(dir, func(name string, content []byte) error {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: path.Join(top, name), Method: zip.Deflate, Modified: archiveTime})
		if err == nil {
			_, err = file.Write(content)
		}
		return err
	})
	return errors.Join(err, archive.Close(), os.WriteFile(output, packed.Bytes(), 0o644))
}

// TarGz is Zip for Unix. The file named bobbin is executable, even when it was built on Windows.
func TarGz(dir, top, output string) error {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := eachFile(dir, func(name string, content []byte) error {
		header := &tar.Header{Name: path.Join(top, name), Size: int64(len(content)), Mode: 0o644, ModTime: archiveTime}
		if name == "bobbin" {
			header.Mode = 0o755
		}
		err := archive.WriteHeader(header)
		if err == nil {
			_, err = archive.Write(content)
		}
		return err
	})
	return errors.Join(err, archive.Close(), zipped.Close(), os.WriteFile(output, packed.Bytes(), 0o644))
}

func eachFile(dir string, add func(name string, content []byte) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		return add(name, content)
	})
}
