package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/folders"
	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func runCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run MESSAGE",
		Short: "Start a thread on a copy of this folder, and show its changes before applying them",
		Long: "Start a thread on a copy of this folder, and show its changes before applying them.\n" +
			"A - among the words of MESSAGE stands for the standard input.",
		Example: "  bobbin run \"Add a test for the parser\"\n  git diff | bobbin run --no-folder \"Review this:\" -",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	model := cmd.Flags().StringP("model", "m", "", "the model, as CONNECTION/MODEL; by default that of \"bobbin connection use\"")
	path := cmd.Flags().StringP("folder", "C", here, "the folder to work in")
	bare := cmd.Flags().Bool("no-folder", false, "start with no files")
	cmd.MarkFlagsMutuallyExclusive("folder", "no-folder")
	_ = cmd.MarkFlagDirname("folder")
	applying := applyFlags(cmd)
	cmd.RunE = data.command(needTurns, func(s *session, args []string) error {
		text, err := s.message(args)
		if err != nil {
			return err
		}
		chosen, err := s.findModel(*model)
		if err != nil {
			return err
		}
		var link api.FolderLink
		if !*bare {
			if link, err = s.offerFolder(*path, cmd.Flags().Changed("folder")); err != nil {
				return err
			}
		}
		thread, err := s.newThread(chosen, link)
		if err != nil {
			return err
		}
		return s.work(thread, acting(s, api.TurnSend, api.SendParams{Thread: thread.ID, Text: text}), applying())
	})
	return cmd
}

// offerFolder guards against a working folder with secrets that the user has not thought of.
func (s *session) offerFolder(path string, named bool) (api.FolderLink, error) {
	home, _ := os.UserHomeDir()
	homeInfo, _ := os.Stat(home)
	if info, err := os.Stat(path); err == nil && !named && os.SameFile(info, homeInfo) {
		return api.FolderLink{}, api.Errorf(api.Invalid, "This is your home folder, and the model could read all of it. Go to a project, or give --no-folder, or -C . if you mean it.")
	}
	link, err := folders.Offer(s.dir, path)
	if top := repositoryOf(path); err == nil && top != "" {
		s.note(terminal.Plain, "Only the .gitignore files in this folder count, and not those above it. To work on the whole repository, give -C %s.", pathText(top))
	}
	return link, err
}

// repositoryOf is the top of the repository that a folder lies in, or empty if it is that top or lies in none.
func repositoryOf(path string) string {
	whole, _ := filepath.Abs(path)
	for above, below := whole, ""; above != below; above, below = filepath.Dir(above), above {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil && above != whole {
			return above
		} else if err == nil {
			break
		}
	}
	return ""
}

func (s *session) message(words []string) (_ string, err error) {
	if at := slices.Index(words, "-"); at >= 0 {
		if words[at], err = s.readInput(api.MaxPromptBytes); at > 0 {
			words[at] = "\n\n" + words[at]
		}
	}
	text := strings.TrimSpace(strings.Join(words, " "))
	if err == nil && text == "" {
		err = exitf(exitUsage, api.Invalid, "The message is empty.")
	}
	return text, err
}

func (s *session) newThread(model api.ModelRef, link api.FolderLink) (api.Thread, error) {
	made, err := call(s, api.ThreadsCreate, api.CreateParams{Connection: model.Connection, Model: model.Model})
	if err != nil {
		return made, err
	}
	s.note(terminal.Dim, "Thread %s, with %s/%s", made.ID, model.Connection, model.Model)
	if link.Folder == "" {
		return made, nil
	}
	linked, err := call(s, api.FolderLinkTo, api.LinkParams{Thread: made.ID, FolderLink: link})
	if err != nil {
		_, unmade := api.ThreadsDelete.Call(context.WithoutCancel(s.ctx), s.engine, api.ThreadRef{Thread: made.ID})
		return linked, errors.Join(err, unmade)
	}
	const named = 5
	state, err := call(s, api.FolderGet, api.FolderParams{Thread: made.ID, Limit: named + 1})
	for _, file := range state.Unread[:min(len(state.Unread), named)] {
		s.note(terminal.Dim, "Left out: %s. %s", pathText(file.Path), file.Reason)
	}
	if len(state.Unread) > named {
		s.note(terminal.Dim, "More is left out.")
	}
	return linked, err
}
