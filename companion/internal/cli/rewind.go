package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func rewindCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rewind [THREAD [REVISION]]",
		Short: "Take back a thread's last turn, or go to a revision",
		Long:  "Take back a thread's last turn, or go to a revision from \"bobbin threads show\", messages and files together.\n" + threadHelp,
		Args:  cobra.MaximumNArgs(2), ValidArgsFunction: data.completeThreads(),
	}
	undoing := consentFlags(cmd, "undo", "also take back on disk what was applied since", "leave the disk as it is")
	cmd.RunE = data.command(needThreads, func(s *session, args []string) error {
		thread, err := s.findThread(args)
		if err != nil {
			return err
		}
		params, err := s.rewindTarget(thread.ID, args)
		if err != nil {
			return err
		}
		var result struct {
			Thread api.Thread   `json:"thread"`
			Undone *api.Applied `json:"undone,omitempty"`
		}
		if result.Thread, err = call(s, api.ThreadsRewind, params); err != nil {
			return err
		}
		s.note(terminal.Plain, "Rewound to revision %d. To come back: `bobbin rewind %s %d`", result.Thread.Head, thread.ID, thread.Head)
		if thread.Folder.Folder != "" {
			result.Undone, err = s.undoOnDisk(result.Thread, undoing())
		}
		return cmp.Or(s.print(result), err)
	})
	return cmd
}

func (s *session) rewindTarget(thread string, args []string) (params api.RewindParams, err error) {
	if params.Thread = thread; len(args) == 2 {
		if params.Revision, err = strconv.ParseInt(strings.TrimSpace(args[1]), 10, 64); err != nil {
			err = exitf(exitUsage, api.Invalid, "The revision %.40q is not a number. `bobbin threads show` gives them.", args[1])
		}
		return params, err
	}
	messages, err := s.messagesAfter(thread, 0)
	for _, message := range slices.Backward(messages) {
		if message.Role == transcript.RoleUser {
			return api.RewindParams{Thread: thread, Revision: message.Revision, Before: true}, nil
		}
	}
	return params, cmp.Or[error](err, api.Errorf(api.Conflict, "The thread has no turn to take back."))
}

func (s *session) undoOnDisk(thread api.Thread, undoing consent) (*api.Applied, error) {
	state, err := s.folderState(thread.ID)
	if err != nil || state.UndoTotal == 0 {
		return nil, err
	}
	s.note(terminal.Plain, "The folder still has what was applied since:")
	for _, path := range state.Undo {
		s.note(terminal.Plain, "  %s", pathText(path))
	}
	yes, err := s.agrees(undoing, "Undo "+count(state.UndoTotal, "change")+" on disk too?")
	if err != nil || !yes {
		return nil, unanswered(err, "The disk was left as it is. To undo there too: `bobbin rewind %s %d --undo`", thread.ID, thread.Head)
	}
	undone, err := call(s, api.FolderUndo, api.FolderUndoParams{Thread: thread.ID})
	if err != nil {
		return nil, err
	}
	for _, change := range undone.Left {
		s.showUnwritten(change)
	}
	return &undone, s.summarise(undone)
}
