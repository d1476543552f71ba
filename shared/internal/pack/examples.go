package pack

import (
	"embed"
	"io"
	"io/fs"

	"bobbin/shared/api"
)

//go:embed examples
var examples embed.FS

// Example gives the files of a pack that comes with Bobbin.
func Example(name string) (Source, error) {
	source := Source{name: name}
	err := fs.WalkDir(examples, "examples/"+Name(name), func(at string, entry fs.DirEntry, err error) error {
		if err != nil {
			return api.Errorf(api.NotFound, "no example is named %.80q", name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return source.add(file{at, info.Size(), func() (io.ReadCloser, error) { return examples.Open(at) }}, info.Mode())
	})
	return source, err
}

// Examples describes the packs that come with Bobbin.
func Examples() (packs []api.Pack, _ error) {
	folders, err := examples.ReadDir("examples")
	for _, folder := range folders {
		source, err := Example(folder.Name())
		if err != nil {
			return nil, err
		}
		read, err := Inspect(source)
		if err != nil {
			return nil, err
		}
		packs = append(packs, read.Pack)
	}
	return packs, err
}
