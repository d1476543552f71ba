package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func threadsCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "threads", Short: "List, search, show and delete threads", Args: cobra.NoArgs, RunE: data.command(needThreads, listThreads)}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the threads, the newest first", Args: cobra.NoArgs, RunE: cmd.RunE},
		&cobra.Command{
			Use: "search WORDS", Short: "Search the titles and messages of all threads", Args: cobra.MinimumNArgs(1),
			ValidArgsFunction: cobra.NoFileCompletions, RunE: data.command(needThreads, searchThreads),
		},
		&cobra.Command{
			Use: "show [THREAD]", Short: "Print a thread's messages, with their revisions", Long: threadHelp, Args: cobra.MaximumNArgs(1),
			ValidArgsFunction: data.completeThreads(), RunE: data.command(needThreads, showThread),
		},
		&cobra.Command{
			Use: "delete ID", Short: "Delete a thread for good; its folder on disk stays", Args: cobra.ExactArgs(1),
			ValidArgsFunction: data.completeThreads(),
			RunE: data.command(needThreads, func(s *session, args []string) error {
				// It takes the whole id, since a slip cannot be taken back.
				return printCall(s, api.ThreadsDelete, api.ThreadRef{Thread: strings.TrimSpace(args[0])})
			}),
		},
	)
	return cmd
}

func listThreads(s *session, _ []string) error {
	list, err := call(s, api.ThreadsList, api.Empty{})
	if err != nil {
		return err
	}
	var rows [][]string
	for _, thread := range asTree(list.Threads) {
		status, title := cmp.Or(string(thread.Ended), string(thread.Status)), cmp.Or(thread.Title, "Untitled thread")
		if thread.Parent != "" {
			title = strings.Repeat("│ ", api.TaskDepth(thread.ID)-1) + "└ " + title
		}
		if thread.Problem != nil {
			status = string(thread.Problem.Kind)
		}
		rows = append(rows, []string{thread.ID, status, moment(thread.Updated), title})
	}
	return s.print(list, rows...)
}

func searchThreads(s *session, words []string) error {
	found, err := call(s, api.ThreadsSearch, api.SearchParams{Query: strings.Join(words, " ")})
	if err != nil {
		return err
	}
	var rows [][]string
	for _, hit := range found.Hits {
		rows = append(rows, []string{hit.Thread, terminal.Line(hit.Title, 30), hit.Before + hit.Match + hit.After})
	}
	return s.print(found, rows...)
}

func showThread(s *session, args []string) error {
	thread, err := s.findThread(args)
	if err != nil {
		return err
	}
	messages, err := s.messagesAfter(thread.ID, 0)
	if err != nil {
		return err
	} else if s.json {
		return s.print(map[string]any{"thread": thread, "messages": append([]transcript.Message{}, messages...)})
	}
	calls := steps{to: s.out}
	for _, message := range messages {
		calls.expect(message)
		calls.finish(message)
		if text := message.Label(); text != "" && (message.Role != transcript.RoleNote || len(message.Tasks) > 0) {
			s.out.Linef(terminal.Dim, "[%s, revision %d]", message.Role, message.Revision)
			s.out.Linef(terminal.Plain, "%s", strings.TrimSpace(text))
		}
	}
	s.out.Linef(terminal.Dim, "%s", strings.TrimSpace("["+string(thread.Status)+"] "+thread.Reason))
	return nil
}
