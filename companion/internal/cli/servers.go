package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func serversCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "servers", Aliases: []string{"server"}, Short: "Choose the MCP servers whose tools threads may use",
		Args: cobra.NoArgs, RunE: data.command(needStore, listServers),
	}
	names := data.completing(needThreads, func(s *session) (offers []string, _ error) {
		list, err := call(s, api.MCPList, api.Empty{})
		for _, server := range list.Servers {
			offers = append(offers, server.Name)
		}
		return offers, err
	})
	about := func(use, short string, args cobra.PositionalArgs, job func(*session, []string) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: args, ValidArgsFunction: names, RunE: data.command(needStore, job)}
		cmd.AddCommand(sub)
		return sub
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the servers, and ask them nothing", Args: cobra.NoArgs, RunE: cmd.RunE},
		&cobra.Command{
			Use: "add [FILE|URL]", Short: "Add the servers in a file's mcpServers, or in the standard input's, or one by its URL", Args: cobra.MaximumNArgs(1),
			Example: "  bobbin servers add .mcp.json\n  bobbin servers add https://mcp.example.org/mcp", RunE: data.command(needStore, addServers),
		},
	)
	about("tools SERVER", "Connect to a server, and list its tools", cobra.ExactArgs(1), func(s *session, args []string) error {
		return s.printTools(call(s, api.MCPRefresh, api.MCPRef{Server: args[0]}))
	})
	about("trust SERVER [TOOL...]", "Let threads call some of its tools, or all, unasked", cobra.MinimumNArgs(1), usingTools(api.MCPUseTrust))
	about("ask SERVER [TOOL...]", "Have threads ask before each call", cobra.MinimumNArgs(1), usingTools(api.MCPUseAsk))
	about("hide SERVER [TOOL...]", "Keep tools from models", cobra.MinimumNArgs(1), usingTools(api.MCPUseOff))
	set := about("set SERVER", "Turn a server off or on, or change its time limit", cobra.ExactArgs(1), setServer)
	set.Flags().Bool("off", false, "use none of its tools; --off=false turns it on")
	set.Flags().Bool("paired", false, "let the threads of paired browsers use it too")
	set.Flags().Int64("timeout", 0, "the seconds that a call may take")
	set.MarkFlagsOneRequired("off", "paired", "timeout")
	about("login SERVER", "Sign in to a server, in your browser", cobra.ExactArgs(1), signInToServer).
		Flags().Uint16("port", 0, "the loopback port that the sign-in returns to, for a client that is registered with one")
	about("remove SERVER", "Remove a server, and forget its tokens", cobra.ExactArgs(1), func(s *session, args []string) error {
		return printCall(s, api.MCPRemove, api.MCPRef{Server: args[0]})
	})
	return cmd
}

func serverRows(servers ...api.MCPServer) (rows [][]string) {
	for _, server := range servers {
		counts := map[api.MCPUse]int{}
		for _, tool := range server.Tools {
			counts[tool.Use]++
		}
		tools := fmt.Sprintf("%d of %d tools on, %d trusted", len(server.Tools)-counts[api.MCPUseOff], len(server.Tools), counts[api.MCPUseTrust])
		rows = append(rows, []string{server.Name, server.Address, string(server.State), tools})
	}
	return rows
}

func listServers(s *session, _ []string) error {
	list, err := call(s, api.MCPList, api.Empty{})
	if err != nil {
		return err
	}
	return s.print(list, serverRows(list.Servers...)...)
}

// troubleOf is an error that names each server that does not answer.
func troubleOf(skipped []string, servers ...api.MCPServer) error {
	lines := slices.Clone(skipped)
	for _, server := range servers {
		if server.Problem != "" {
			lines = append(lines, fmt.Sprintf("%q is saved. %s", server.Name, server.Problem))
		}
		if server.State == api.MCPUnauthorized {
			lines = append(lines, fmt.Sprintf("Sign in with `bobbin servers login %q`, or add it again with a token.", server.Name))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return api.Errorf(api.Unavailable, "%s", strings.Join(lines, "\n"))
}

func addServers(s *session, args []string) error {
	config, err := s.readServers(cmp.Or(strings.Join(args, ""), "-"))
	if err != nil {
		return err
	} else if strings.Contains(config, "\x00") {
		return api.Errorf(api.Invalid, "The configuration is binary or UTF-16. Save it as UTF-8.")
	}
	added, err := call(s, api.MCPAdd, api.MCPConfig{Config: config})
	if err != nil {
		return err
	}
	return cmp.Or(s.print(added, serverRows(added.Servers...)...), troubleOf(added.Skipped, added.Servers...))
}

func (s *session) readServers(source string) (string, error) {
	switch {
	case source == "-":
		s.note(terminal.Dim, "Reading the JSON from the standard input.")
		return s.readInput(api.MaxMCPConfigBytes)
	case strings.Contains(source, "://"):
		return source, nil
	}
	file, err := os.Open(source)
	if err != nil {
		return "", api.Errorf(api.NotFound, "The configuration cannot be read: %w.", err)
	}
	defer file.Close()
	config, err := io.ReadAll(io.LimitReader(file, api.MaxMCPConfigBytes+1))
	return string(config), err
}

func (s *session) printTools(server api.MCPServer, err error) error {
	if err != nil {
		return err
	}
	const longestDescription = 80
	var rows [][]string
	for _, tool := range server.Tools {
		use := string(tool.Use)
		if tool.Changed {
			use += " (changed since you trusted it)"
		}
		rows = append(rows, []string{tool.Name, use, terminal.Line(tool.Description, longestDescription)})
	}
	return cmp.Or(s.print(server, rows...), troubleOf(nil, server))
}

func usingTools(use api.MCPUse) func(*session, []string) error {
	return func(s *session, args []string) error {
		return s.printTools(call(s, api.MCPUpdate, api.MCPChange{Server: args[0], Use: use, Tools: args[1:]}))
	}
}

func setServer(s *session, args []string) error {
	flags := s.cmd.Flags()
	server, err := call(s, api.MCPUpdate, api.MCPChange{
		Server: args[0], Off: ifGiven(s, "off", flags.GetBool), Paired: ifGiven(s, "paired", flags.GetBool), Timeout: ifGiven(s, "timeout", flags.GetInt64),
	})
	if err != nil {
		return err
	}
	return s.print(server, serverRows(server)...)
}

func signInToServer(s *session, args []string) error {
	port, _ := s.cmd.Flags().GetUint16("port")
	listener, err := new(net.ListenConfig).Listen(s.ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return api.Errorf(api.Unavailable, "The sign-in has nowhere to return to: %w. Give another --port.", err)
	}
	origin, returned, routes := "http://"+listener.Addr().String(), make(chan string, 1), http.NewServeMux()
	routes.HandleFunc("GET /callback", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "You can close this tab. Bobbin's command says how the sign-in ended.")
		select {
		case returned <- origin + r.RequestURI:
		default:
		}
	})
	callback := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = callback.Serve(listener) }()
	// Unlike Close, it lets the browser have its page.
	defer func() {
		ctx, cancel := context.WithTimeout(s.ctx, time.Second)
		defer cancel()
		_ = callback.Shutdown(ctx)
	}()
	begun, err := call(s, api.MCPStartSignIn, api.MCPSignInParams{Server: args[0], Redirect: origin + "/callback"})
	if err != nil {
		return err
	}
	s.note(terminal.Plain, "Open this page in a browser on this computer:")
	if err := s.print(begun, []string{begun.URL}); err != nil {
		return err
	}
	select {
	case begun.URL = <-returned:
		return s.printTools(call(s, api.MCPFinishSignIn, begun))
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}
