package debian

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/blakesmith/ar"
	"github.com/mikelolasagasti/xz"
)

// Unpack passes on each entry of a package that the cache holds.
func (c Cache) Unpack(pin Pin, each func(*tar.Header, io.Reader) error) error {
	file, err := os.Open(c.path(pin.SHA256))
	if err != nil {
		return err
	}
	defer file.Close()
	for members := ar.NewReader(file); err == nil; {
		var member *ar.Header
		if member, err = members.Next(); err == nil && member.Name == "data.tar.xz" {
			var data io.Reader
			if data, err = xz.NewReader(members, 0); err == nil {
				if err = Untar(data, each); err == nil {
					return nil
				}
			}
		}
	}
	return fmt.Errorf("unpack data.tar.xz of %s: %w", pin.Name, err)
}

// Untar passes on each entry of an archive.
func Untar(from io.Reader, each func(*tar.Header, io.Reader) error) error {
	for entries := tar.NewReader(from); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = each(header, entries)
		}
		if err != nil {
			return err
		}
	}
}
