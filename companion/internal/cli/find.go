package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/folders"
	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

// here stands for the newest thread of the working folder.
const here = "."

const threadHelp = "THREAD is an id, the start of one, or . for the newest thread of this folder, which is the default."

// findThread gives the thread that the first argument names.
func (s *session) findThread(args []string) (api.Thread, error) {
	id, err := s.findID(args)
	if err != nil {
		return api.Thread{}, err
	}
	return call(s, api.ThreadsGet, api.ThreadRef{Thread: id})
}

func (s *session) findID(args []string) (string, error) {
	list, err := call(s, api.ThreadsList, api.Empty{})
	if err != nil {
		return "", err
	}
	if len(args) == 0 || args[0] == here {
		return s.newestHere(list.Threads)
	}
	start := strings.ToLower(strings.TrimSpace(args[0]))
	found := slices.DeleteFunc(list.Threads, func(thread api.ThreadSummary) bool {
		// A task's id starts with its parent's, so it is given whole.
		return start == "" || !strings.HasPrefix(thread.ID, start) || (thread.Parent != "" && thread.ID != start)
	})
	switch len(found) {
	case 0:
		return "", api.Errorf(api.NotFound, "There is no thread %.80q. `bobbin threads` lists them, and . is this folder's newest.", args[0])
	case 1:
		return found[0].ID, nil
	}
	return "", api.Errorf(api.Invalid, "The ids of %d threads start with %q. Give more of it.", len(found), start)
}

func (s *session) newestHere(threads []api.ThreadSummary) (string, error) {
	id, err := folders.ID(here)
	if err != nil {
		return "", err
	}
	slices.SortFunc(threads, func(a, b api.ThreadSummary) int { return cmp.Compare(b.Updated, a.Updated) })
	for _, listed := range threads {
		// A damaged thread must not hide the others.
		if thread, err := call(s, api.ThreadsGet, api.ThreadRef{Thread: listed.ID}); err == nil && thread.Folder.Folder == id {
			return thread.ID, nil
		}
	}
	return "", api.Errorf(api.NotFound, "No thread works in this folder. Start one with `bobbin run`, or name one from `bobbin threads`.")
}

// completing offers what a look at the engine gives for a command's first argument. After that, the shell offers files.
func (f *folder) completing(needs need, offers func(*session) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		_ = f.command(needs, func(s *session, _ []string) (err error) {
			found, err = offers(s)
			return err
		})(cmd, nil)
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

func offer(value, description string) string {
	return cobra.CompletionWithDesc(terminal.Line(value, api.MaxNameBytes), terminal.Line(description, 60))
}

func (f *folder) completeThreads() cobra.CompletionFunc {
	return f.completing(needThreads, func(s *session) (offers []string, _ error) {
		list, err := call(s, api.ThreadsList, api.Empty{})
		for _, thread := range list.Threads {
			offers = append(offers, offer(thread.ID, thread.Title))
		}
		return offers, err
	})
}
