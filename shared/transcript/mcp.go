package transcript

import "strings"

// MCPGateway is the one tool that stands for all the tools of MCP servers which are not offered themselves.
const MCPGateway = "mcp"

// IsMCPTool reports whether a name is the gateway's, or of the form that the tools of MCP servers get.
func IsMCPTool(name string) bool {
	return name == MCPGateway || strings.HasPrefix(name, MCPGateway+"_")
}

// MCPTrust is a tool of an MCP server, as it was when a question was asked.
type MCPTrust struct {
	Server  string `json:"server"`
	Tool    string `json:"tool"`
	Version string `json:"version"`
}
