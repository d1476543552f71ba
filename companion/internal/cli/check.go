package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"bobbin/shared/api"
)

func checkCommand(data *folder) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Verify every thread, and exit with 1 if anything is damaged",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return data.withExisting(func(engine api.Caller) error {
				report, err := api.StorageCheck.Call(cmd.Context(), engine, api.CheckParams{})
				if err != nil {
					return err
				}
				for _, finding := range report.Findings {
					fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", cmp.Or(finding.Thread, "host store"), finding.Message)
				}
				if len(report.Findings) > 0 {
					return fmt.Errorf("found %s in %s; bobbin export saves what can still be read",
						count(len(report.Findings), "fault"), count(report.Threads, "thread"))
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Checked %s and found no fault.\n", count(report.Threads, "thread"))
				return err
			})
		},
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
