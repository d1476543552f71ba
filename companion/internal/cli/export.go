package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/durable"
	"bobbin/companion/internal/transfer"
	"bobbin/shared/api"
)

func exportCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export THREAD FILE",
		Short: "Save a thread, with its history and files, as a bundle",
		Args:  cobra.ExactArgs(2),
	}
	markdown := cmd.Flags().Bool("markdown", false, "save the transcript as Markdown instead")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		params := api.ExportParams{Thread: args[0], Format: api.FormatBundle}
		if *markdown {
			params.Format = api.FormatMarkdown
		}
		path, err := destination(args[1])
		if err != nil {
			return err
		}
		return data.withExisting(func(engine api.Caller) error {
			return durable.Replace(path, func(file io.Writer) error {
				return download(cmd.Context(), engine, params, file, cmd.ErrOrStderr())
			})
		})
	}
	return cmd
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

func download(ctx context.Context, engine api.Caller, params api.ExportParams, file, warnings io.Writer) error {
	started, err := api.ThreadsExport.Call(ctx, engine, params)
	if err != nil {
		return err
	}
	warning, err := transfer.Download(ctx, engine, started.Transfer, file)
	if warning != "" {
		fmt.Fprintln(warnings, "bobbin: warning:", warning)
	}
	return err
}
