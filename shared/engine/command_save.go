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
	if cmd.givenUp {
		return s, api.Errorf(api.Limit, "the disk had no room for them")
	}
	head := c.Files()
	base := head.At(cmd.view.Base().Root())
	stored, err := cmd.view.Store(base)
	if s.view, s.next, s.Cut, s.Dropped = stored.Tree, head, stored.Cut, stored.Dropped; err != nil || s.view.Root() == base.Root() {
		return s, err
	}
	if err := c.checkRoom(); err != nil {
		return s, err
	}
	if !exited {
		for change, err := range workspace.Diff(base, s.view) {
			if err != nil {
				return s, err
			}
			s.Kept = append(s.Kept, change.Path)
		}
		s.Aside, err = c.keepAside(cmd.revision, s.view, "Cut short: "+cmd.label())
		return s, err
	}
	merged, err := workspace.Merge(base, head, s.view)
	if err != nil {
		return s, err
	}
	s.next, s.Made, s.Kept, s.Conflict = merged.Tree, workspace.PathsOf(merged.Made), workspace.PathsOf(merged.Conflicts), len(merged.Conflicts) > 0
	if s.Outward, err = outwardLinks(head, merged.Made); err != nil || !s.Conflict {
		return s, err
	}
	// It is kept as a change to the head's version, since whoever applies it has been told of that.
	aside, err := head.Force(merged.Conflicts)
	if err == nil {
		s.Aside, err = c.keepAside(c.At.Head, aside, "In conflict: "+cmd.label())
	}
	return s, err
}

func (c *change) keepAside(parent int64, tree workspace.Tree, reason string) (int64, error) {
	c.events = append(c.events, api.Event{Type: api.EventJobs})
	return c.KeepAside(parent, tree.Root(), reason)
}

func (c *command) label() string {
	if c.line == terminalLine {
		return "a command in the terminal"
	}
	return excerpt(c.line, titleBytes)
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
