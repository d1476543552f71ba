package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

// consent says whether the disk may be written.
type consent int

const (
	askFirst consent = iota
	granted
	withheld
)

func applyFlags(cmd *cobra.Command) func() consent {
	return consentFlags(cmd, "apply", "apply the changes without asking", "show the changes, and keep them in the thread")
}

func consentFlags(cmd *cobra.Command, name, yesUsage, noUsage string) func() consent {
	yes, no := cmd.Flags().Bool(name, false, yesUsage), cmd.Flags().Bool("no-"+name, false, noUsage)
	cmd.MarkFlagsMutuallyExclusive(name, "no-"+name)
	return func() consent {
		switch {
		case *yes:
			return granted
		case *no:
			return withheld
		}
		return askFirst
	}
}

func (s *session) agrees(given consent, question string) (bool, error) {
	if given != askFirst {
		return given == granted, nil
	}
	return s.user.Confirm(s.ctx, question)
}

func diffCommand(data *folder) *cobra.Command {
	const short = "Show the changes of a thread that are not in its folder yet"
	return &cobra.Command{
		Use: "diff [THREAD]", Short: short, Long: short + ".\n" + threadHelp, Args: cobra.MaximumNArgs(1), ValidArgsFunction: data.completeThreads(),
		RunE: data.command(needThreads, func(s *session, args []string) error { return s.reviewNamed(args, withheld) }),
	}
}

func applyCommand(data *folder) *cobra.Command {
	const short = "Show the changes of a thread, and write them to its folder"
	cmd := &cobra.Command{
		Use: "apply [THREAD]", Short: short, Long: short + ".\n" + threadHelp,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: data.completeThreads(),
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask; a file that has changed on disk too is left")
	cmd.RunE = data.command(needThreads, func(s *session, args []string) error {
		if *yes {
			return s.reviewNamed(args, granted)
		}
		return s.reviewNamed(args, askFirst)
	})
	return cmd
}

func (s *session) reviewNamed(args []string, applying consent) error {
	thread, err := s.findThread(args)
	if err != nil {
		return err
	}
	result, err := s.review(thread, applying)
	if result.Changes == nil {
		return err
	} else if len(result.Changes) == 0 {
		s.note(terminal.Dim, "The folder has all of the thread's changes.")
	}
	return cmp.Or(s.print(result), err)
}

// review is what was shown, and what became of it.
type review struct {
	Changes []shownChange `json:"changes,omitzero"`
	Applied *api.Applied  `json:"applied,omitempty"`
}

func (s *session) folderState(thread string) (api.FolderState, error) {
	state, err := call(s, api.FolderGet, api.FolderParams{Thread: thread, Limit: api.MaxFiles})
	if state.Problem != nil {
		err = state.Problem
	}
	return state, err
}

func (s *session) review(thread api.Thread, applying consent) (result review, _ error) {
	state, err := s.folderState(thread.ID)
	if err != nil {
		return result, err
	}
	if result.Changes, err = s.showChanges(thread.ID, state.Changes); err != nil || applying == withheld {
		return result, err
	}
	result.Applied = &api.Applied{Left: slices.DeleteFunc(slices.Clone(state.Changes), isFine)}
	if state.Ready > 0 {
		switch yes, err := s.agrees(applying, "Apply "+count(state.Ready, "change")+" to "+pathText(thread.Folder.Name)+"?"); {
		case err != nil:
			return review{Changes: result.Changes}, unanswered(err, "The changes were not applied. To write them: `bobbin apply %s`", thread.ID)
		case !yes:
			s.note(terminal.Dim, "They stay in the thread. To write them later: `bobbin apply %s`", thread.ID)
			return review{Changes: result.Changes}, nil
		}
		// Only what was shown is written, even if a conflict has gone away meanwhile.
		params := api.ApplyParams{Thread: thread.ID, Version: &state.Version}
		for _, change := range state.Changes {
			if change.State == api.WriteReady {
				params.Paths = append(params.Paths, change.Path)
			}
		}
		applied, err := call(s, api.FolderApply, params)
		if err != nil {
			return review{Changes: result.Changes}, err
		}
		s.add(result.Applied, applied)
	}
	if applying == askFirst {
		err = s.settleConflicts(thread.ID, state.Changes, result.Applied)
	}
	return result, cmp.Or(err, s.summarise(*result.Applied))
}

// isFine reports whether a change is either to be written, or not meant to be.
func isFine(change api.FolderChange) bool {
	return change.State != api.WriteConflict && change.State != api.WriteRefused
}

func (s *session) add(total *api.Applied, more api.Applied) {
	total.Written, total.Left = total.Written+more.Written, append(total.Left, more.Left...)
	for _, change := range more.Left {
		s.showUnwritten(change)
	}
}

func (s *session) settleConflicts(thread string, shown []api.FolderChange, total *api.Applied) error {
	for _, change := range shown {
		if change.State != api.WriteConflict {
			continue
		}
		way, err := s.user.Choose(s.ctx, pathText(change.Path)+" changed on disk too. Overwrite it, keep the disk's, or decide later?", "overwrite", "keep", "later")
		if err != nil {
			break
		} else if way == "later" {
			continue
		}
		params := api.ResolveParams{Thread: thread, Path: change.Path, Keep: api.SideDisk, Disk: change.Disk}
		if way == "overwrite" {
			params.Keep = api.SideThread
		}
		resolved, err := call(s, api.FolderResolve, params)
		if err != nil {
			return err
		}
		total.Left = slices.DeleteFunc(total.Left, func(left api.FolderChange) bool { return left.Path == change.Path })
		s.add(total, resolved)
	}
	return nil
}

func (s *session) summarise(applied api.Applied) error {
	if applied.Written > 0 {
		s.note(terminal.Green, "Changed %s on disk.", count(applied.Written, "file"))
	}
	if len(applied.Left) > 0 {
		return exitf(exitNotWritten, api.Conflict, "%s could not be written.", count(len(applied.Left), "change"))
	}
	return nil
}
