package cli

import (
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/serve"
)

func serveCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve API v1 over HTTP, to those who have a token", Args: cobra.NoArgs}
	address := cmd.Flags().String("listen", "127.0.0.1:7457", "the address to listen on; the port 0 picks a free one")
	public := cmd.Flags().String("public-origin", "", "the https:// origin of your own proxy in front of it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if data.path == "" {
			return errNoFolder
		}
		listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", *address)
		if err != nil {
			return fmt.Errorf("%w: choose another address with --listen", err)
		}
		defer listener.Close()
		log := slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			log.Warn("This address is not loopback, and tokens reach it unencrypted.")
		}
		return serve.Run(cmd.Context(), serve.Options{
			Dir: data.path, Listener: listener, PublicOrigin: *public, Log: log,
			Ready: func() { fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr()) },
		})
	}
	return cmd
}
