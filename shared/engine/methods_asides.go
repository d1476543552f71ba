package engine

import (
	"context"
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.AsidesList, (*Engine).listAsides)
	handle(api.AsidesApply, (*Engine).applyAside)
	handle(api.AsidesDiscard, (*Engine).discardAside)
}

func (e *Engine) listAsides(_ context.Context, ref api.ThreadRef) (api.AsideList, error) {
	list := api.AsideList{Asides: []api.Aside{}}
	err := e.withThread(ref.Thread, func(t *thread) error {
		lines, err := t.store.Lines()
		for _, line := range lines {
			if line.Aside == "" || len(list.Asides) == api.MaxJobsKept {
				continue
			}
			aside := api.Aside{ID: line.Revision, Reason: line.Aside, Time: line.Time, Paths: []string{}}
			if err := t.describeAside(&aside); err != nil {
				return err
			}
			list.Asides = append(list.Asides, aside)
		}
		return err
	})
	return list, err
}

func (t *thread) describeAside(aside *api.Aside) error {
	const mostPaths = 20
	before, after, err := t.store.Aside(aside.ID)
	if err != nil {
		return err
	}
	for change, err := range workspace.Diff(before, after) {
		if err != nil {
			return err
		}
		if aside.Count++; aside.Count <= mostPaths {
			aside.Paths = append(aside.Paths, change.Path)
		}
	}
	return nil
}

func (e *Engine) applyAside(_ context.Context, params api.ApplyAsideParams) (api.Thread, error) {
	return e.changeThread(params.Thread, func(c *change) error {
		if err := c.checkRoom(); err != nil {
			return err
		}
		tree, made, err := c.takeAside(params.Aside, params.Overwrite)
		if err != nil || len(made) == 0 {
			return err
		}
		note := fmt.Sprintf("The user applied what was kept aside as %d, which changed %s.", params.Aside, tools.Listed(made))
		return c.saveNoting(note, tree)
	})
}

// takeAside gives the head's files with changes that were kept aside, and forgets those.
func (c *change) takeAside(id int64, overwrite bool) (tree workspace.Tree, made []string, err error) {
	head := c.Files()
	before, after, err := c.Aside(id)
	if err != nil {
		return head, nil, err
	}
	merged, err := workspace.Merge(before, head, head.At(after.Root()))
	if err != nil {
		return head, nil, err
	}
	if len(merged.Conflicts) > 0 && !overwrite {
		return head, nil, api.Errorf(api.Conflict, "Nothing was applied, as it would overwrite newer changes to %s.", tools.Listed(workspace.PathsOf(merged.Conflicts)))
	}
	if tree, err = merged.Tree.Force(merged.Conflicts); err != nil {
		return head, nil, err
	}
	return tree, workspace.PathsOf(append(merged.Made, merged.Conflicts...)), c.dropAside(id)
}

func (e *Engine) discardAside(_ context.Context, ref api.AsideRef) (api.Thread, error) {
	return e.changeThread(ref.Thread, func(c *change) error { return c.dropAside(ref.Aside) })
}

func (c *change) dropAside(id int64) error {
	if err := c.DropAside(id); err != nil {
		return err
	}
	c.thread.engine.prunes.note(c.thread.id)
	c.events = append(c.events, api.Event{Type: api.EventJobs})
	return nil
}
