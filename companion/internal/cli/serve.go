package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/auth"
	"bobbin/companion/internal/serve"
	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func serveCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the web app and API v1, to those who have paired", Args: cobra.NoArgs}
	var options serve.Options
	address := cmd.Flags().String("listen", "127.0.0.1:7457", "the address to listen on; the port 0 picks a free one")
	cmd.Flags().StringVar(&options.PublicOrigin, "public-origin", "", "the https:// origin of your own proxy in front of it")
	cmd.Flags().StringVar(&options.ExtensionID, "extension-id", serve.ExtensionID, "the id of the extension, if a store has given it another")
	cmd.Flags().StringVar(&options.Access.Team, "access-team", "", "your team at Cloudflare Access, whose JWT requests through the proxy must then have")
	cmd.Flags().StringVar(&options.Access.Audience, "access-aud", "", "the AUD tag of the Access application")
	cmd.RunE = data.command(needNoEngine, func(s *session, _ []string) (err error) {
		if host, running := auth.Dir(s.dir).Announced(); running {
			return api.Errorf(api.Locked, "%s is in use by another Bobbin, which serves it at %s.", s.dir, host.URL)
		}
		if options.Listener, err = new(net.ListenConfig).Listen(s.ctx, "tcp", *address); err != nil {
			return fmt.Errorf("%w: choose another address with --listen", err)
		}
		defer options.Listener.Close()
		options.Dir, options.Log = s.dir, slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
		if !options.Listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			options.Log.Warn("This address is not loopback, and tokens reach it unencrypted.")
		}
		options.Ready = func() { s.welcome(serve.LocalURL(options.Listener.Addr()), strings.TrimSpace(options.PublicOrigin)) }
		return serve.Run(s.ctx, options)
	})
	return cmd
}

// welcome prints the URL, and then how to pair if nothing has.
func (s *session) welcome(local, public string) {
	// Whoever started the host may have stopped reading after the first line.
	defer func() { s.out.Err = nil }()
	_ = s.print(map[string]string{"url": local}, []string{local})
	if tokens, _ := auth.Dir(s.dir).Tokens(); len(tokens) > 0 || s.json {
		return
	}
	pair := "bobbin pair"
	if s.cmd.Flags().Changed("dir") {
		pair = fmt.Sprintf("bobbin --dir %q pair", s.dir)
	}
	s.out.Linef(terminal.Plain, "Nothing is paired yet. Open %s in a browser, or give that address to the extension in its settings.", cmp.Or(public, local))
	// A code must not go into a log.
	if terminal.Is(s.cmd.OutOrStdout()) {
		if code, err := auth.Dir(s.dir).NewCode(api.ScopeFull); err == nil {
			s.out.Linef(terminal.Bold, "When it asks for a pairing code, enter %s. That works once, within ten minutes; `%s` prints another.", code, pair)
			return
		}
	}
	s.out.Linef(terminal.Plain, "It will ask for a pairing code, which `%s` prints.", pair)
}
