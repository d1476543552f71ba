package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/durable"
	"bobbin/companion/internal/terminal"
	"bobbin/companion/internal/transfer"
	"bobbin/shared/api"
)

func exportCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export THREAD FILE",
		Short: "Save a thread, with its history and files, as a bundle",
		Args:  cobra.ExactArgs(2), ValidArgsFunction: data.completeThreads(),
	}
	markdown := cmd.Flags().Bool("markdown", false, "save the transcript as Markdown instead")
	cmd.RunE = data.command(needThreads, func(s *session, args []string) error {
		path, err := destination(args[1])
		if err != nil {
			return err
		}
		params := api.ExportParams{Format: api.FormatBundle}
		if *markdown {
			params.Format = api.FormatMarkdown
		}
		if params.Thread, err = s.findID(args); err != nil {
			return err
		}
		started, err := call(s, api.ThreadsExport, params)
		if err != nil {
			return err
		}
		warning, err := s.download(started, path)
		if err != nil {
			return err
		}
		if warning != "" {
			s.note(terminal.Plain, "bobbin: warning: %s", warning)
		}
		return s.print(map[string]string{"thread": params.Thread, "file": path, "warning": warning})
	})
	return cmd
}

// download replaces a file with the whole of a download, or leaves it as it was.
func (s *session) download(started api.Download, path string) (warning string, err error) {
	err = durable.Replace(path, func(file io.Writer) (err error) {
		warning, err = transfer.Download(s.ctx, s.engine, started.Transfer, file)
		return err
	})
	return warning, err
}

// destination is the file to replace. A rename onto a link or a device would replace that instead.
func destination(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return "", fmt.Errorf("the folder for %s cannot be used: %w", path, err)
		}
		return path, nil
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file: name the file to write", path)
	}
	return filepath.EvalSymlinks(path)
}
