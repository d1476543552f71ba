// Package pack reads, keeps and runs packs: skills in the Agent Skills format, which may have a runtime.
package pack

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

const (
	skillFile    = "SKILL.md"
	manifestFile = "bobbin.json"
)

func invalid(format string, args ...any) error { return api.Errorf(api.Invalid, format, args...) }

// Candidate is a pack that has been read and found sound.
type Candidate struct {
	api.PackOffer
	files []file
}

// Inspect reads every byte of a source, and holds no more than one file's.
func Inspect(source Source) (*Candidate, error) {
	files, top, err := source.rooted()
	if err != nil {
		return nil, err
	}
	c := &Candidate{files: files, PackOffer: api.PackOffer{Notes: source.notes}}
	if top == "" {
		top = strings.TrimSuffix(source.name, path.Ext(source.name))
	}
	if err := c.readSkill(path.Base(top)); err != nil {
		return nil, err
	}
	if err := c.readManifest(); err != nil {
		return nil, err
	}
	whole := sha256.New()
	var pacer pace.Pacer
	for _, f := range files {
		digest, err := f.digest(&pacer)
		if err != nil {
			return nil, err
		}
		if runtime := c.Pack.Runtime; runtime != nil && runtime.Path == f.path && runtime.SHA256 != digest {
			return nil, invalid("%s pins %s to the sha256 %.64q, but the file has %s", manifestFile, f.path, runtime.SHA256, digest)
		}
		_, _ = fmt.Fprintf(whole, "%s %s\n", digest, f.path)
		if c.Pack.Bytes += f.size; isBundled(c.Pack, f.path) {
			c.Pack.Bundled++
		}
	}
	c.Pack.Digest, c.Pack.Asks = hex.EncodeToString(whole.Sum(nil)), asks(c.Pack)
	return c, nil
}

// isBundled tells what the instructions may refer to from what only Bobbin reads.
func isBundled(pack api.Pack, name string) bool {
	return name != skillFile && name != manifestFile && (pack.Runtime == nil || name != pack.Runtime.Path)
}

func (c *Candidate) find(name string) *file {
	if at := slices.IndexFunc(c.files, func(f file) bool { return f.path == name }); at >= 0 {
		return &c.files[at]
	}
	return nil
}

func (f file) digest(pacer *pace.Pacer) (string, error) {
	const pieceBytes = 256 << 10
	hash := sha256.New()
	err := f.read(func(content io.Reader) (err error) {
		for ; err == nil; pacer.Step() {
			_, err = io.CopyN(hash, content, pieceBytes)
		}
		if err == io.EOF { //nolint:errorlint // A wrapped one is a failure.
			return nil
		}
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}

// asks words all that a pack can do, once for the panel and the terminal.
func asks(pack api.Pack) []string {
	when := "when you send /" + pack.Name
	if !pack.Unlisted {
		when += ", or when the model picks it"
	}
	lines := []string{"Give the model instructions, " + when + "."}
	if len(pack.Sites) > 0 {
		lines = append(lines, "Load by itself on "+strings.Join(pack.Sites, ", ")+".")
	}
	if pack.Bundled == 1 {
		lines = append(lines, "Add a file to the thread, which the model may read or run.")
	} else if pack.Bundled > 1 {
		lines = append(lines, fmt.Sprintf("Add %d files to the thread, which the model may read or run.", pack.Bundled))
	}
	if pack.Runtime == nil {
		return lines
	}
	code := map[api.RuntimeKind]string{api.RuntimeJavaScript: "JavaScript", api.RuntimeWASI: "WebAssembly"}[pack.Runtime.Kind]
	lines = append(lines,
		"Run its own "+code+", with no network, files or pages.",
		fmt.Sprintf("Ask you questions, show progress, and keep up to %d KiB in a thread.", api.MaxPackStateBytes>>10))
	if len(pack.Tools) > 0 {
		names := make([]string, len(pack.Tools))
		for at, tool := range pack.Tools {
			names[at] = tool.Name
		}
		lines = append(lines, "Give the model tools: "+strings.Join(names, ", ")+".")
	}
	if pack.Turns > 0 {
		lines = append(lines, fmt.Sprintf("Read the model’s replies, and have it go on: up to %d more turns for a message, at your cost.", pack.Turns))
	}
	return lines
}
