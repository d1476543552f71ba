package api

// MCPState is what is known of the link to an MCP server.
type MCPState string

// The states of an MCP server.
const (
	MCPOff MCPState = "off"
	// MCPIdle has not been needed since the engine started. Its tools are those that it last listed.
	MCPIdle       MCPState = "idle"
	MCPConnecting MCPState = "connecting"
	MCPReady      MCPState = "ready"
	// MCPUnauthorized wants a sign-in, or another token.
	MCPUnauthorized MCPState = "unauthorized"
	MCPFailed       MCPState = "failed"
)

// MCPUse is what the user has chosen for a tool.
type MCPUse string

// The uses of a tool.
const (
	// MCPUseOff keeps a tool from models.
	MCPUseOff MCPUse = "off"
	MCPUseAsk MCPUse = "ask"
	// MCPUseTrust calls it unasked, for as long as its definition stays the same.
	MCPUseTrust MCPUse = "trust"
)

// MCPEntry is all that the core knows of a server's configuration.
type MCPEntry struct {
	Name    string `json:"name"`
	Key     string `json:"key" jsonschema:"The host keeps the whole configuration in its vault under this name."`
	Address string `json:"address" jsonschema:"Its URL's origin, or its command's program."`
	Stdio   bool   `json:"stdio,omitempty" jsonschema:"It is a command that the host starts."`
	Off     bool   `json:"off,omitempty"`
	Timeout int64  `json:"timeout" jsonschema:"The seconds that a call may take."`
}

// MCPServer is a server whose tools threads can use.
type MCPServer struct {
	MCPEntry
	Paired  bool      `json:"paired,omitempty" jsonschema:"On a host: the threads of paired browsers may use it too."`
	State   MCPState  `json:"state"`
	Problem string    `json:"problem,omitempty" jsonschema:"Why it is failed or unauthorized."`
	Tools   []MCPTool `json:"tools"`
}

// MCPTool is a tool of a server. Its words are the server's.
type MCPTool struct {
	Name        string `json:"name"`
	Alias       string `json:"alias" jsonschema:"What a model or a script calls it."`
	Description string `json:"description,omitempty"`
	Use         MCPUse `json:"use"`
	Changed     bool   `json:"changed,omitempty" jsonschema:"It was trusted, and the server has redefined it since."`
}

// MCPServerList is the result of mcp.list.
type MCPServerList struct {
	Servers []MCPServer `json:"servers"`
}

// MCPRef names a server.
type MCPRef struct {
	Server string `json:"server"`
}

// MCPConfig is the params of mcp.add and mcp.parse.
type MCPConfig struct {
	Config string `json:"config" jsonschema:"The usual JSON with mcpServers, as text."`
}

// MCPAdded is the result of mcp.add.
type MCPAdded struct {
	Servers []MCPServer `json:"servers" jsonschema:"Those that were saved, whether or not they answer."`
	Skipped []string    `json:"skipped,omitempty" jsonschema:"A sentence for each that was not."`
}

// MCPParsed is the result of mcp.parse, and the params of mcp.register.
type MCPParsed struct {
	Entries  []MCPEntry `json:"entries"`
	Launches []string   `json:"launches,omitempty" jsonschema:"For each entry, the JSON that the host fills in and keeps."`
	Skipped  []string   `json:"skipped,omitempty"`
}

// MCPChange is the params of mcp.update.
type MCPChange struct {
	Server  string   `json:"server"`
	Off     *bool    `json:"off,omitempty"`
	Paired  *bool    `json:"paired,omitempty"`
	Timeout *int64   `json:"timeout,omitempty"`
	Use     MCPUse   `json:"use,omitempty"`
	Tools   []string `json:"tools,omitempty" jsonschema:"The tools that use is for. All, by default."`
}

// MCPSignInParams are the params of mcp.signIn.
type MCPSignInParams struct {
	Server   string `json:"server"`
	Redirect string `json:"redirect" jsonschema:"Where the sign-in page sends the user at its end."`
}

// MCPSignIn is a sign-in that is under way.
type MCPSignIn struct {
	Server string `json:"server"`
	URL    string `json:"url" jsonschema:"From mcp.signIn, the page to show. For mcp.finishSignIn, the address that it ended at."`
}
