package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"bobbin/shared/api"
)

func importCommand(data *folder) *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Make a bundle a new thread, and print its id",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			return data.with(func(engine api.Caller) error {
				transfer, err := upload(cmd.Context(), engine, file)
				if err != nil {
					return err
				}
				thread, err := api.ThreadsImport.Call(cmd.Context(), engine, api.ImportParams{Transfer: transfer})
				if err != nil {
					return fmt.Errorf("%s: %w", args[0], err)
				}
				_, err = fmt.Fprintln(cmd.OutOrStdout(), thread.ID)
				return err
			})
		},
	}
}

func upload(ctx context.Context, engine api.Caller, file io.Reader) (transfer string, err error) {
	buffer := make([]byte, api.MaxRangeBytes)
	var sent api.Upload
	for ctx.Err() == nil {
		n, err := io.ReadFull(file, buffer)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return "", err
		}
		sent, err = api.TransfersWrite.Call(ctx, engine, api.TransferWrite{Transfer: sent.Transfer, Offset: sent.Size, Data: buffer[:n]})
		if err != nil || n < len(buffer) {
			return sent.Transfer, err
		}
	}
	return "", context.Cause(ctx)
}
