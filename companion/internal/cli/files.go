package cli

import (
	"bytes"
	"fmt"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/companion/internal/transfer"
	"bobbin/shared/api"
)

func filesCommand(data *folder) *cobra.Command {
	return &cobra.Command{
		Use:   "files [THREAD [PATH]]",
		Short: "List a thread's files, or print one",
		Long:  "List a thread's files, or print one.\n" + threadHelp,
		Args:  cobra.MaximumNArgs(2), ValidArgsFunction: data.completeThreads(),
		RunE: data.command(needThreads, func(s *session, args []string) error {
			thread, err := s.findID(args)
			if err != nil {
				return err
			} else if len(args) == 2 {
				return s.printFile(api.ReadParams{Thread: thread, Path: args[1]})
			}
			files, err := transfer.List(s.ctx, s.engine, thread)
			if err != nil {
				return err
			}
			var rows [][]string
			for _, file := range files {
				name := pathText(file.Path)
				switch file.Kind {
				case api.FileFolder:
					name += "/"
				case api.FileLink:
					name += " -> " + pathText(file.Target)
				}
				rows = append(rows, []string{fmt.Sprint(file.Size), name})
			}
			return s.print(map[string]any{"files": append([]api.FileInfo{}, files...)}, rows...)
		}),
	}
}

// printFile gives a file or a pipe the very bytes, and a terminal only text.
func (s *session) printFile(params api.ReadParams) error {
	first, err := call(s, api.FilesRead, params)
	if err != nil {
		return err
	}
	if out := s.cmd.OutOrStdout(); !s.json && !terminal.Is(out) {
		return transfer.File(s.ctx, s.engine, params, first, out)
	}
	var content bytes.Buffer
	if err := transfer.File(s.ctx, s.engine, params, first, &content); err != nil {
		return err
	} else if s.json {
		return s.print(api.FileRange{Data: append([]byte{}, content.Bytes()...), Size: first.Size, Digest: first.Digest})
	}
	s.out.Print(terminal.Plain, content.String())
	return nil
}
