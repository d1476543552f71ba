package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"bobbin/shared/api"
)

func checkCommand(data *folder) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Verify every thread, and exit with 1 if anything is damaged",
		Args:  cobra.NoArgs,
		RunE: data.command(needThreads, func(s *session, _ []string) error {
			checked, err := call(s, api.StorageCheck, api.CheckParams{})
			if err != nil {
				return err
			} else if len(checked.Findings) == 0 {
				return s.print(checked, []string{"Checked " + count(checked.Threads, "thread") + " and found no fault."})
			}
			var rows [][]string
			for _, finding := range checked.Findings {
				rows = append(rows, []string{cmp.Or(finding.Thread, "host store") + ": " + finding.Message})
			}
			return cmp.Or[error](s.print(checked, rows...), api.Errorf(api.Corrupt, "found %s in %s; bobbin export saves what can still be read",
				count(len(checked.Findings), "fault"), count(checked.Threads, "thread")))
		}),
	}
}
