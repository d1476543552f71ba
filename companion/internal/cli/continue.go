package cli

import (
	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func continueCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "continue [THREAD [MESSAGE]]",
		Short: "Send a thread another message, or go on where it stopped",
		Long:  "Send a thread another message, or go on where it stopped.\n" + threadHelp,
		Example: "  bobbin continue . \"Now update the README\"\n" +
			"  bobbin continue --allow",
		ValidArgsFunction: data.completeThreads(),
	}
	ways := map[string]string{
		"allow": "allow what the thread asks, this once", "deny": "decline what the thread asks",
		"retry": "repeat a step whose outcome is unknown", "skip": "go on without repeating such a step",
	}
	for way, usage := range ways {
		cmd.Flags().Bool(way, false, usage)
	}
	answers := cmd.Flags().StringArray("answer", nil, "answer what the thread asks; for a form, NAME=VALUE for each field")
	cmd.MarkFlagsMutuallyExclusive("allow", "deny", "retry", "skip", "answer")
	applying := applyFlags(cmd)
	cmd.RunE = data.command(needTurns, func(s *session, args []string) error {
		thread, err := s.findThread(args)
		if err != nil {
			return err
		}
		chosen := ""
		for way := range ways {
			if given, _ := cmd.Flags().GetBool(way); given {
				chosen = way
			}
		}
		if len(*answers) > 0 {
			chosen = "answer"
		}
		first, err := s.wayOn(thread, chosen, args[min(len(args), 1):], *answers)
		if err != nil {
			return err
		}
		return s.work(thread, first, applying())
	})
	return cmd
}

func (s *session) wayOn(thread api.Thread, way string, words, answers []string) (action, error) {
	switch {
	case len(words) > 0 && way != "":
		return nil, exitf(exitUsage, api.Invalid, "Give a message or --%s, not both.", way)
	case len(words) > 0:
		text, err := s.message(words)
		return acting(s, api.TurnSend, api.SendParams{Thread: thread.ID, Text: text}), err
	case way == "allow" || way == "deny" || way == "answer":
		if thread.Question == nil {
			return nil, api.Errorf(api.Conflict, "The thread asks nothing: it is %s.", thread.Status)
		}
		return s.answeringWith(thread, way != "deny", answers)
	case way != "":
		return s.resuming(thread, way == "retry"), nil
	case thread.Ended != "":
	case thread.Status == api.StatusFailed || thread.Status == api.StatusStopped:
		return s.resuming(thread, thread.Status == api.StatusFailed), nil
	case thread.Status == api.StatusIdle && len(thread.Tasks) == 0:
		s.note(terminal.Dim, "The last turn has finished. Give a message to start another.")
	}
	return acting(s, api.ThreadsGet, api.ThreadRef{Thread: thread.ID}), nil
}
