package engine

import (
	"errors"
	"fmt"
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
		if strings.HasSuffix(path, "/") {
			folder, entries, err := entriesUnder(tree, path)
			if err != nil {
				return notAttached(err)
			}
			message.Files, told = append(message.Files, folder+"/"), append(told, fmt.Sprintf("%q (a folder of %d files)", folder+"/", len(entries)))
			continue
		}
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
	var missing []workspace.Change
	entryAt := c.Files().Entries()
	for _, path := range paths {
		_, entries, err := entriesUnder(from, path)
		if err != nil && api.KindOf(err) != api.NotFound {
			return err
		}
		for _, entry := range entries {
			if there, err := entryAt(entry.Path); err != nil {
				return err
			} else if there == nil {
				missing = append(missing, workspace.Change{Path: entry.Path, After: &entry})
			}
		}
	}
	tree, err := c.Files().Apply(missing)
	if err != nil {
		return err
	}
	if tree.Root() == c.At.Workspace {
		return nil
	}
	return c.apply(turn.Save(c.At.Head, c.At.State, tree.Root()))
}
