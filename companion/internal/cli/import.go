package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/transfer"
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
				return transfer.Upload(cmd.Context(), engine, file, func(upload string) error {
					thread, err := api.ThreadsImport.Call(cmd.Context(), engine, api.ImportParams{Transfer: upload})
					if err != nil {
						return fmt.Errorf("%s: %w", args[0], err)
					}
					_, err = fmt.Fprintln(cmd.OutOrStdout(), thread.ID)
					return err
				})
			})
		},
	}
}
