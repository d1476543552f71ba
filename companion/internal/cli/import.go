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
			return data.command(needStore, func(s *session, _ []string) error {
				return transfer.Upload(s.ctx, s.engine, file, func(upload string) error {
					thread, err := call(s, api.ThreadsImport, api.ImportParams{Transfer: upload})
					if err != nil {
						return fmt.Errorf("%s: %w", args[0], err)
					}
					return s.print(thread, []string{thread.ID})
				})
			})(cmd, args)
		},
	}
}
