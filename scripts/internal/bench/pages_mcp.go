package bench

import (
	"encoding/json"
	"os/exec"
	"strings"
	"time"

	"bobbin/internal/chromium"
)

// An mcpServer is a peer's program, asked one thing at a time over its standard input and output.
type mcpServer struct {
	command *exec.Cmd
	in      *json.Encoder
	out     *json.Decoder
	asked   int
}

type mcpResult struct {
	Content []struct{ Text string }
	IsError bool
}

func (s *stage) startMCP(command *exec.Cmd) *mcpServer {
	in, err := command.StdinPipe()
	must(err)
	out, err := command.StdoutPipe()
	must(err)
	must(command.Start())
	s.onClose(func() { _, _ = command.Process.Kill(), command.Wait() })
	server := &mcpServer{command: command, in: json.NewEncoder(in), out: json.NewDecoder(out)}
	server.request("initialize", map[string]any{
		"protocolVersion": "2025-06-18", "capabilities": struct{}{}, "clientInfo": map[string]string{"name": "bobbin-bench", "version": "1"},
	})
	must(server.in.Encode(map[string]string{"jsonrpc": "2.0", "method": "notifications/initialized"}))
	return server
}

func (m *mcpServer) request(method string, params map[string]any) mcpResult {
	defer time.AfterFunc(chromium.Timeout, func() { _ = m.command.Process.Kill() }).Stop()
	m.asked++
	must(m.in.Encode(map[string]any{"jsonrpc": "2.0", "id": m.asked, "method": method, "params": params}))
	for {
		var message struct {
			Method string
			Result mcpResult
			Error  json.RawMessage
		}
		err := m.out.Decode(&message)
		require(err == nil, "%s did not answer %s: %w", m.command, method, err)
		require(message.Error == nil, "%s refused %s: %s", m.command, method, message.Error)
		if message.Method == "" {
			return message.Result
		}
	}
}

// tool returns the text of a call that must succeed.
func (m *mcpServer) tool(name string, arguments map[string]any) string {
	result := m.request("tools/call", map[string]any{"name": name, "arguments": arguments})
	var text strings.Builder
	for _, part := range result.Content {
		text.WriteString(part.Text)
	}
	require(!result.IsError, "%s failed: %.2000s", name, &text)
	return text.String()
}
