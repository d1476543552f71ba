package engine

import (
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// takeTaskFiles brings a task's changes into files, and says what became of them.
// Where they cannot come, the report still does, and they stay in the task's own thread.
func (c *change) takeTaskFiles(files *tools.Files, id int64, result taskResult) (account string, err error) {
	if result.base.Root() == result.files.Root() {
		return "", nil
	}
	if result.outcome == transcript.OutcomeOK {
		account, err = mergeTask(files, id, result)
	} else {
		account, err = c.keepTaskAside(id, result)
	}
	if kind := api.KindOf(err); kind == api.Limit || kind == api.Invalid || kind == api.Corrupt {
		return fmt.Sprintf("Its changes to files stay in its own thread, as they could not be saved here: %s.", strings.TrimSuffix(err.Error(), ".")), nil
	}
	return account, err
}

// mergeTask keeps a version that has lost a conflict where the model can read it: tasks that run together often pick one name.
func mergeTask(files *tools.Files, id int64, result taskResult) (account string, err error) {
	merged, err := workspace.MergeForeign(result.base, files.Tree, result.files)
	if err != nil {
		return "", err
	}
	if len(merged.Made) > 0 {
		account = fmt.Sprintf("Changed %s.", tools.Listed(workspace.PathsOf(merged.Made)))
	}
	if len(merged.Conflicts) > 0 {
		account = tools.Sentences(account, fmt.Sprintf("Conflict: %s also changed meanwhile, and that version stays.", tools.Listed(workspace.PathsOf(merged.Conflicts))))
	}
	folder := fmt.Sprintf("outputs/task-%d/", id)
	var losers []workspace.Change
	for _, conflict := range merged.Conflicts {
		if conflict.After != nil {
			losers = append(losers, workspace.Change{Path: folder + conflict.Path, After: conflict.After})
		}
	}
	if len(losers) > 0 {
		account += fmt.Sprintf(" The task's is under %s.", folder)
	}
	tree, err := merged.Tree.Apply(losers)
	if err == nil {
		files.Tree = tree
	}
	return account, err
}

// keepTaskAside treats the work of a task that was cut short like a command's.
func (c *change) keepTaskAside(id int64, result taskResult) (string, error) {
	started, err := c.TaskStart(id)
	if err != nil {
		return "", err
	}
	merged, err := workspace.MergeForeign(result.base, c.Files().At(started.Workspace), result.files)
	if err != nil {
		return "", err
	}
	aside, err := merged.Tree.Force(merged.Conflicts)
	if err != nil {
		return "", err
	}
	saved := tools.Saved{Kept: workspace.PathsOf(append(merged.Made, merged.Conflicts...))}
	if len(saved.Kept) > 0 {
		saved.Aside, err = c.keepAside(started.ID, aside, "Cut short: "+result.title)
	}
	return saved.String(), err
}
