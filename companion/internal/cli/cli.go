// Package cli defines the commands of bobbin. They reach the engine only through API v1.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/reach"
	"bobbin/companion/internal/stdio"
	"bobbin/companion/native"
	"bobbin/shared/api"
)

// Main runs the process's command line, and returns its exit code. When ctx ends, the command winds up.
func Main(ctx context.Context) int {
	root, understood := newRoot(), false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups()
		understood = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !understood {
		err = exitf(exitUsage, api.Invalid, "%s\nSee `%s --help`.", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	if err != nil {
		report(root.ErrOrStderr(), err, wantsJSON(root))
	}
	return exitCode(ctx, err)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "bobbin", Short: "Bobbin's engine, outside the browser", Version: api.Version, SilenceErrors: true, SilenceUsage: true}
	data := new(folder)
	if config, err := os.UserConfigDir(); err == nil {
		data.path = filepath.Join(config, "bobbin", "companion")
	}
	root.PersistentFlags().StringVar(&data.path, "dir", data.path, "the folder that holds threads, settings and keys")
	_ = root.MarkPersistentFlagDirname("dir")
	root.PersistentFlags().Bool("json", false, "print JSON, and ask nothing")
	for _, command := range []func(*folder) *cobra.Command{
		runCommand, continueCommand, diffCommand, applyCommand, rewindCommand, threadsCommand, filesCommand, connectionCommand,
		packCommand, scriptCommand, grantCommand, serversCommand, sandboxCommand, serveCommand, pairCommand, tokenCommand,
		apiCommand, mcpCommand, exportCommand, importCommand, checkCommand,
	} {
		root.AddCommand(command(data))
	}
	return root
}

func apiCommand(data *folder) *cobra.Command {
	return &cobra.Command{
		Use:   "api",
		Short: "Serve API v1 on standard input and output, one JSON object a line",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return stdio.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), data.open)
		},
	}
}

// folder is the value of --dir.
type folder struct{ path string }

var errNoFolder = errors.New("name the folder that holds the threads with --dir")

func (f *folder) open(listener func(api.Event)) (stdio.Engine, error) {
	if f.path == "" {
		return nil, errNoFolder
	}
	return native.Open(f.path, listener)
}

func (f *folder) reach(needs need) (reach.Engine, error) {
	switch _, err := os.Stat(filepath.Join(f.path, "store")); {
	case f.path == "":
		return nil, errNoFolder
	case needs == needNoEngine:
		return nil, nil
	case needs == needThreads && errors.Is(err, fs.ErrNotExist):
		return nil, api.Errorf(api.NotFound, "%q holds no threads: check --dir, or start one with `bobbin run`.", f.path)
	}
	engine, err := reach.Open(f.path, needs != needTurns)
	if api.KindOf(err) == api.Locked {
		err = fmt.Errorf("%w While `bobbin serve` has it, any number of commands can run at once.", err)
	}
	return engine, err
}
