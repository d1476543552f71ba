package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func scheduleCommand(data *folder) *cobra.Command {
	var schedule api.Schedule
	var every time.Duration
	var off bool
	cmd := data.onScript("schedule NAME", "Have `bobbin serve` run a script by itself", needThreads, func(s *session, script api.SavedScript, _ []string) error {
		params := api.ScheduleParams{Script: script.ID}
		if every%time.Minute != 0 {
			return exitf(exitUsage, api.Invalid, "Give the interval in whole minutes, such as 30m or 6h.")
		}
		if schedule.Every = int64(every / time.Minute); !off {
			params.Schedule = &schedule
		}
		scheduled, err := call(s, api.ScriptsSchedule, params)
		if err == nil && !off && !s.engine.Lasts() {
			s.note(terminal.Plain, "It runs only while `bobbin serve` does, which is not running now.")
		}
		return s.printScript(scheduled, err)
	})
	cmd.Example = "  bobbin script schedule prices --at 9:30 --days mon,thu\n  bobbin script schedule prices --every 6h"
	cmd.Flags().DurationVar(&every, "every", 0, "an interval, such as 30m or 6h")
	cmd.Flags().StringVar(&schedule.At, "at", "", "a local time of day")
	cmd.Flags().StringSliceVar(&schedule.Days, "days", nil, "with --at: the days of the week (default all)")
	cmd.Flags().BoolVar(&off, "off", false, "end the schedule")
	cmd.MarkFlagsOneRequired("every", "at", "off")
	cmd.MarkFlagsMutuallyExclusive("every", "at", "off")
	return cmd
}

func describeSchedule(schedule *api.Schedule) string {
	switch {
	case schedule == nil:
		return "no schedule"
	case schedule.Every == 0:
		return cmp.Or(strings.Join(schedule.Days, ","), "daily") + " at " + schedule.At
	}
	return "every " + strings.Replace(strings.TrimSuffix((time.Duration(schedule.Every)*time.Minute).String(), "0s"), "h0m", "h", 1)
}
