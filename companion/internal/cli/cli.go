// Package cli defines the commands of bobbin. They reach the engine only through API v1.
package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/stdio"
	"bobbin/companion/native"
	"bobbin/shared/api"
)

// New builds the root command.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:               "bobbin",
		Short:             "Bobbin's engine, outside the browser",
		Version:           api.Version,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		// Usage helps with a wrong command line, and not with what fails later.
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { cmd.SilenceUsage = true },
	}
	var data folder
	if config, err := os.UserConfigDir(); err == nil {
		data.path = filepath.Join(config, "bobbin", "companion")
	}
	root.PersistentFlags().StringVar(&data.path, "dir", data.path, "the folder that holds threads, settings and keys")
	root.AddCommand(apiCommand(&data), serveCommand(&data), tokenCommand(&data), pairCommand(&data), exportCommand(&data), importCommand(&data), checkCommand(&data))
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

// with runs one job on the folder's engine, and lets no turn go on meanwhile.
func (f *folder) with(job func(api.Caller) error) error {
	if f.path == "" {
		return errNoFolder
	}
	engine, err := native.OpenPaused(f.path)
	if err != nil {
		return err
	}
	return errors.Join(job(engine), engine.Close())
}

// withExisting keeps a mistyped --dir from becoming an empty store that looks sound.
func (f *folder) withExisting(job func(api.Caller) error) error {
	if _, err := os.Stat(filepath.Join(f.path, "store")); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%q holds no threads: check --dir", f.path)
	}
	return f.with(job)
}
