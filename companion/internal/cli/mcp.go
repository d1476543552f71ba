package cli

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"bobbin/companion/internal/mcpserver"
	"bobbin/companion/internal/terminal"
)

func mcpCommand(data *folder) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let another agent use your paired browser, as an MCP server on standard input and output",
		Args:  cobra.NoArgs,
		RunE: data.command(needNoEngine, func(s *session, _ []string) error {
			if terminal.Is(s.cmd.InOrStdin()) {
				s.note(terminal.Dim, "This is an MCP server, for an agent to start. Add the command `bobbin mcp` to that agent's servers. Ctrl-C ends it.")
			}
			return mcpserver.New(s.ctx, mcpserver.HostOf(s.dir)).Run(s.ctx, new(mcp.StdioTransport))
		}),
	}
}
