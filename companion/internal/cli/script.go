package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

type scriptJob func(s *session, script api.SavedScript, rest []string) error

func scriptCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "script", Aliases: []string{"scripts"}, Short: "Save a script that worked, and run it again with no model",
		Args: cobra.NoArgs, RunE: data.command(needStore, listScripts),
	}
	save := &cobra.Command{
		Use: "save NAME [THREAD]", Short: "Save the newest script that worked in a thread", Args: cobra.RangeArgs(1, 2),
		Long: "Save the newest script that worked in a thread.\n" + threadHelp,
	}
	replace := save.Flags().Bool("replace", false, "take the place of a script with this name, and keep its schedule")
	save.RunE = data.command(needThreads, func(s *session, args []string) error {
		thread, err := s.findID(args[1:])
		if err != nil {
			return err
		}
		return s.printScript(call(s, api.ScriptsSave, api.SaveParams{Name: args[0], Thread: thread, Replace: *replace}))
	})
	var applying func() consent
	run := data.onScript("run NAME", "Run a script in its thread", needTurns, func(s *session, script api.SavedScript, _ []string) error {
		return s.runScript(script, applying())
	})
	applying = applyFlags(run)
	cmd.AddCommand(save, run, scheduleCommand(data),
		&cobra.Command{Use: "list", Short: "List the scripts, each with its schedule and its last run", Args: cobra.NoArgs, RunE: cmd.RunE},
		data.onScript("runs NAME", "List a script's runs, missed ones included", needThreads, listRuns),
		data.onScript("show NAME", "Print a script's source", needThreads, func(s *session, script api.SavedScript, _ []string) error {
			script, err := call(s, api.ScriptsGet, api.ScriptRef{Script: script.ID})
			if err == nil && !s.json {
				s.out.Print(terminal.Plain, script.Source)
			} else if err == nil {
				err = s.print(script)
			}
			return err
		}),
		data.onScript("rename NAME NEW", "Rename a script", needThreads, func(s *session, script api.SavedScript, rest []string) error {
			return s.printScript(call(s, api.ScriptsRename, api.RenameScriptParams{Script: script.ID, Name: rest[0]}))
		}),
		data.onScript("remove NAME", "Delete a script and its schedule", needThreads, func(s *session, script api.SavedScript, _ []string) error {
			return printCall(s, api.ScriptsDelete, api.ScriptRef{Script: script.ID})
		}),
	)
	return cmd
}

// onScript makes a command whose first argument is a script's name or id.
func (f *folder) onScript(use, short string, needs need, job scriptJob) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " ")),
		ValidArgsFunction: f.completing(needThreads, func(s *session) (offers []string, _ error) {
			list, err := call(s, api.ScriptsList, api.Empty{})
			for _, script := range list.Scripts {
				offers = append(offers, offer(script.Name, describeSchedule(script.Schedule)))
			}
			return offers, err
		}),
		RunE: f.command(needs, func(s *session, args []string) error {
			list, err := call(s, api.ScriptsList, api.Empty{})
			if err != nil {
				return err
			}
			name := norm.NFC.String(strings.Join(strings.Fields(args[0]), " "))
			for _, script := range list.Scripts {
				if script.ID == name || strings.EqualFold(script.Name, name) {
					return job(s, script, args[1:])
				}
			}
			return api.Errorf(api.NotFound, "There is no saved script %.80q. `bobbin script` lists them.", name)
		}),
	}
}

// runScript follows a run like any turn, but fails if the script does.
func (s *session) runScript(script api.SavedScript, applying consent) error {
	ref := api.ScriptRef{Script: script.ID}
	run, err := api.ScriptsRun.Call(context.WithoutCancel(s.ctx), s.engine, ref)
	if err != nil {
		return err
	}
	w := s.watchAfter(run.Thread, run.Message)
	if err := w.finish(acting(s, api.ThreadsGet, w.ref)); err != nil {
		return w.conclude(err, applying)
	}
	result, err := s.messagesAfter(run.Thread, run.Message+1)
	if err != nil || len(result) == 0 || result[0].Blocks[0].Result == nil {
		return w.conclude(cmp.Or(err, error(api.Errorf(api.Conflict, "The thread was rewound before the run had ended."))), applying)
	}
	if block := result[0].Blocks[0]; block.Result.Outcome != transcript.OutcomeOK {
		err = exitf(exitUnfinished, api.Unavailable, "The script did not finish, and nothing more was applied. %s", block.Text)
	} else if w.reply = block.Text; !s.json {
		s.endLines()
		s.out.Print(terminal.Plain, block.Text)
	}
	return w.conclude(err, applying)
}

func listScripts(s *session, _ []string) error {
	list, err := call(s, api.ScriptsList, api.Empty{})
	if err != nil {
		return err
	}
	var rows [][]string
	for _, script := range list.Scripts {
		rows = append(rows, scriptRow(script))
	}
	return s.print(list, rows...)
}

func (s *session) printScript(script api.SavedScript, err error) error {
	if err != nil {
		return err
	}
	return s.print(script, scriptRow(script))
}

func scriptRow(script api.SavedScript) []string {
	row := []string{script.Name, describeSchedule(script.Schedule), "not run yet"}
	if script.Next != 0 {
		row[1] += ", next " + moment(script.Next)
	}
	if last := script.Last; last != nil {
		row[2] = runStatus(*last) + " " + moment(last.Time)
	}
	return row
}

func listRuns(s *session, script api.SavedScript, _ []string) error {
	list, err := call(s, api.ScriptsRuns, api.ScriptRef{Script: script.ID})
	if err != nil {
		return err
	}
	var rows [][]string
	for _, run := range list.Runs {
		rows = append(rows, []string{moment(run.Time), runStatus(run), terminal.Line(run.Text, 100)})
	}
	return s.print(list, rows...)
}

func runStatus(run api.ScriptRun) string {
	if run.Missed > 1 {
		return fmt.Sprintf("missed %d times", run.Missed)
	}
	return string(run.Status)
}
