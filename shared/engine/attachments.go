package engine

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/picture"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// attach names workspace files in a user's message, and shows the model those that are images.
func attach(message *transcript.Message, tree workspace.Tree, paths []string) error {
	var told []string
	for _, path := range paths {
		file, err := tree.Stat(path)
		if err != nil {
			return notAttached(err)
		}
		if slices.Contains(message.Files, file.Path) {
			continue
		}
		message.Files, told = append(message.Files, file.Path), append(told, fmt.Sprintf("%q (%d bytes)", file.Path, file.Size))
		switch image, err := picture.Prepare(file.Path, tree.Reader(file), file.Size); {
		case err == nil:
			message.Blocks = append(message.Blocks, transcript.Block{Type: transcript.BlockImage, Image: &image})
		case !errors.Is(err, picture.ErrNotImage):
			return notAttached(err)
		}
	}
	if len(told) > 0 {
		message.Facts += "\n[The user attached these workspace files: " + strings.Join(told, ", ") + ".]"
	}
	return nil
}

func notAttached(cause error) error {
	return api.Errorf(api.KindOf(cause), "The message was not sent, because a file cannot be attached: %s.", strings.TrimSuffix(cause.Error(), "."))
}

// rewindKeeping rewinds to just before a revision, and brings along the attached files that came later.
func (c *change) rewindKeeping(revision int64, paths []string) error {
	from := c.Files()
	if err := c.rewindBefore(revision); err != nil {
		return err
	}
	tree := c.Files()
	for _, path := range paths {
		if _, err := tree.Stat(path); api.KindOf(err) != api.NotFound {
			continue
		}
		file, err := from.Stat(path)
		if err == nil {
			tree, _, err = tree.Write(file.Path, io.NewSectionReader(from.Reader(file), 0, file.Size))
		}
		if err != nil && api.KindOf(err) != api.NotFound {
			return err
		}
	}
	if tree.Root() == c.At.Workspace {
		return nil
	}
	return c.apply(turn.Save(c.At.Head, c.At.State, tree.Root()))
}
