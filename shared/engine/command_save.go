package engine

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/workspace"
)

// saving is a command's changes, stored but not yet in any revision of the line.
type saving struct {
	tools.Saved
	// view is the command's own tree, and next what the workspace is to be.
	view, next workspace.Tree
}

// saveChanges merges a command's changes into the head if it has exited, and otherwise keeps them aside.
// Changes past a limit are given up, and the saving says so.
func (c *change) saveChanges(cmd *command, exited bool) (saving, error) {
	cmd.refusals = append(cmd.refusals, cmd.view.Refusals()...)
	s, err := c.trySaving(cmd, exited)
	if kind := api.KindOf(err); kind == api.Limit || kind == api.Invalid {
		s, err = saving{Saved: tools.Saved{Failure: err}, view: cmd.view.Base(), next: c.Files()}, nil
	}
	s.Refusals = cmd.refusals
	return s, err
}

func (c *change) trySaving(cmd *command, exited bool) (s saving, err error) {
	head := c.Files()
	base := head.At(cmd.view.Base().Root())
	stored, err := cmd.view.Store(base)
	if s.view, s.next, s.Cut = stored.Tree, head, stored.Cut; err != nil || s.view.Root() == base.Root() {
		return s, err
	}
	if err := c.checkRoom(); err != nil {
		return s, err
	}
	merged, err := workspace.Merge(base, head, s.view)
	if err != nil {
		return s, err
	}
	kept, reason := merged.Conflicts, "In conflict: "
	if exited {
		s.next, s.Made, s.Conflict = merged.Tree, pathsOf(merged.Made), len(kept) > 0
		if s.Outward, err = outwardLinks(head, merged.Made); err != nil {
			return s, err
		}
	} else {
		kept, reason = append(merged.Made, kept...), "Cut short: "
	}
	if len(kept) == 0 {
		return s, nil
	}
	aside, err := head.Force(kept)
	if err != nil {
		return s, err
	}
	s.Kept = pathsOf(kept)
	s.Aside, err = c.KeepAside(aside.Root(), reason+cmd.label())
	c.events = append(c.events, api.Event{Type: api.EventJobs})
	return s, err
}

func (c *command) label() string {
	if c.line == terminalLine {
		return "a command in the terminal"
	}
	return excerpt(c.line, titleBytes)
}

func pathsOf(changes []workspace.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

func outwardLinks(tree workspace.Tree, changes []workspace.Change) (paths []string, err error) {
	for _, change := range changes {
		if change.After == nil || !change.After.IsLink() {
			continue
		}
		target, err := tree.Target(*change.After)
		if err != nil {
			return nil, err
		}
		if _, inside := workspace.Resolve(change.Path, target); !inside {
			paths = append(paths, change.Path)
		}
	}
	return paths, nil
}
