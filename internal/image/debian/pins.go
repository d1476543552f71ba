// Package debian finds, fetches and unpacks i386 packages, without root.
package debian

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/textproto"
	"slices"
	"strings"
)

// Release is the one that the packages are taken from.
const Release = "bookworm"

// Lock fixes the packages of an image.
type Lock struct {
	// Archived is a moment at which Debian's archive held them all.
	Archived string `json:"archived"`
	Packages []Pin  `json:"packages"`
}

// Pin is one version of a package.
type Pin struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Source is the source package and its version, as NAME/VERSION.
	Source string `json:"source"`
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

// Index is a list of packages as apt prints it.
type Index map[string]textproto.MIMEHeader

// ReadIndex reads paragraphs of fields.
func ReadIndex(from io.Reader) (Index, error) {
	index := Index{}
	for reader := textproto.NewReader(bufio.NewReader(from)); ; {
		fields, err := reader.ReadMIMEHeader()
		if len(fields) > 0 {
			index[fields.Get("Package")] = fields
		}
		if errors.Is(err, io.EOF) {
			return index, nil
		} else if err != nil {
			return nil, fmt.Errorf("read the list of packages: %w", err)
		}
	}
}

// Needs names what a package depends on. Of alternatives, it takes the first.
func (index Index) Needs(name string) (names []string) {
	fields := index[name]
	for need := range strings.SplitSeq(fields.Get("Pre-Depends")+","+fields.Get("Depends"), ",") {
		if words := strings.Fields(need); len(words) > 0 {
			name, _, _ := strings.Cut(words[0], ":")
			names = append(names, name)
		}
	}
	return names
}

// Resolve pins the wanted packages with all that they need, less those that are left out, and those that stand alone.
func (index Index) Resolve(wanted, alone, leftOut []string) ([]Pin, error) {
	chosen := map[string]bool{}
	for queue := slices.Clone(wanted); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !chosen[name] && !slices.Contains(leftOut, name) {
			chosen[name], queue = true, append(queue, index.Needs(name)...)
		}
	}
	for _, name := range alone {
		chosen[name] = true
	}
	var pins []Pin
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		fields := index[name]
		if fields == nil {
			return nil, fmt.Errorf("Debian %s has no i386 package %s", Release, name)
		}
		version := fields.Get("Version")
		source, sourceVersion, _ := strings.Cut(strings.TrimSuffix(fields.Get("Source"), ")"), " (")
		pins = append(pins, Pin{
			Name: name, Version: version, File: fields.Get("Filename"), SHA256: fields.Get("SHA256"),
			Source: cmp.Or(source, name) + "/" + cmp.Or(sourceVersion, version),
		})
	}
	return pins, nil
}
