package cli

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/shared/api"
)

func sandboxCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "sandbox", Short: "Show and change what commands may reach", Args: cobra.NoArgs,
		RunE: data.command(needStore, func(s *session, _ []string) error { return s.printSandbox(call(s, api.SandboxGet, api.Empty{})) }),
	}
	changing := func(use, short string, args cobra.PositionalArgs, change func([]string) api.SandboxChange) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: args, RunE: data.command(needStore, func(s *session, args []string) error {
			return s.printSandbox(call(s, api.SandboxSet, change(args)))
		})}
	}
	network := changing("network on|off", "Let commands use the network, this computer's loopback included",
		cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), func(args []string) api.SandboxChange {
			return api.SandboxChange{Network: new(args[0] == "on")}
		})
	network.ValidArgs = []string{"on", "off"}
	limits := &cobra.Command{Use: "limit", Short: "Set how much a command may take", Args: cobra.NoArgs}
	limits.RunE = data.command(needStore, func(s *session, _ []string) error {
		number := limits.Flags().GetInt
		return s.printSandbox(call(s, api.SandboxSet, api.SandboxChange{MemoryMiB: ifGiven(s, "memory", number), Processes: ifGiven(s, "processes", number)}))
	})
	limits.Flags().Int("memory", 0, "MiB of memory")
	limits.Flags().Int("processes", 0, "processes and threads at once")
	limits.MarkFlagsOneRequired("memory", "processes")
	cmd.AddCommand(network, limits,
		changing("grant FOLDER...", "Let commands read a toolchain's folder, and run its programs", cobra.MinimumNArgs(1), func(args []string) api.SandboxChange {
			return api.SandboxChange{Grant: wholePaths(args)}
		}),
		changing("revoke FOLDER...", "Hide a granted folder again", cobra.MinimumNArgs(1), func(args []string) api.SandboxChange {
			return api.SandboxChange{Revoke: wholePaths(args)}
		}),
		&cobra.Command{
			Use: "forward PORT [THREAD [JOB]]", Short: "Print a URL for a port of the newest running job; the port 0 closes it",
			Args: cobra.RangeArgs(1, 3), RunE: data.command(needThreads, forwardPort),
		},
	)
	return cmd
}

// wholePaths leaves to the host a path from ~, and an empty one, which it refuses.
func wholePaths(typed []string) []string {
	for at, path := range typed {
		if whole, err := filepath.Abs(path); err == nil && path != "" && !strings.HasPrefix(path, "~") {
			typed[at] = whole
		}
	}
	return typed
}

func (s *session) printSandbox(sandbox api.Sandbox, err error) error {
	if err != nil {
		return err
	}
	if sandbox.Missing != "" {
		return s.print(sandbox, []string{"There is no sandbox, because " + sandbox.Missing + ". Bobbin asks before each command."})
	}
	rows := [][]string{
		{"sandbox", "bubblewrap"}, {"network", map[bool]string{false: "off", true: "on"}[sandbox.Network]},
		{"memory", fmt.Sprint(sandbox.MemoryMiB, " MiB")}, {"processes", strconv.Itoa(sandbox.Processes)},
	}
	for _, folder := range sandbox.Folders {
		rows = append(rows, []string{"folder", folder})
	}
	return s.print(sandbox, rows...)
}

func forwardPort(s *session, args []string) (err error) {
	var params api.ForwardParams
	if params.Port, err = strconv.Atoi(strings.TrimSpace(args[0])); err != nil {
		return exitf(exitUsage, api.Invalid, "The port %.40q is not a number.", args[0])
	}
	if params.Thread, err = s.findID(args[1:]); err != nil {
		return err
	}
	list, err := call(s, api.JobsList, api.ThreadRef{Thread: params.Thread})
	if err != nil {
		return err
	}
	for _, job := range list.Jobs {
		if job.Status != api.JobRunning || (len(args) == 3 && strings.TrimSpace(args[2]) != fmt.Sprint(job.ID)) {
			continue
		}
		params.Job = job.ID
		if job, err = call(s, api.JobsForward, params); err != nil {
			return err
		} else if job.Forward == nil {
			return s.print(job)
		}
		return s.print(job, []string{job.Forward.URL})
	}
	return api.Errorf(api.NotFound, "No such job is running in the thread. A job lasts only while `bobbin serve` or its `bobbin run` does.")
}
