package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

const (
	maxToolNameBytes    = 200
	maxDescriptionBytes = 4000
	maxPages            = 100
)

// Tool is a server's tool, as models are told of it.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Schema      string `json:"schema"`
	// Odd means that some providers would refuse its schema even so.
	Odd      bool `json:"odd,omitempty"`
	ReadOnly bool `json:"readOnly,omitempty"`
	// Version is a digest of all the above. Trust is given to one version.
	Version string `json:"version"`
}

func digest(parts ...any) string {
	sum := sha256.Sum256(encode(parts))
	return hex.EncodeToString(sum[:16])
}

func malformed(format string, args ...any) error {
	return &port.MCPError{Fault: port.MCPMalformed, Detail: fmt.Sprintf(format, args...)}
}

// listTools gives them by name, so that a server which only reorders them changes no request.
func listTools(ctx context.Context, session port.MCPSession) (tools []Tool, _ error) {
	params, size := object{}, 0
	for range maxPages {
		answer, err := session.Request(ctx, "tools/list", encode(params))
		if err != nil {
			return nil, err
		}
		var page struct {
			Tools      []any
			NextCursor string
		}
		if size += len(answer); size > api.MaxMCPResultBytes {
			return nil, &port.MCPError{Fault: port.MCPOversized}
		} else if strictjson.CheckDepth(answer) != nil || json.Unmarshal(answer, &page) != nil {
			return nil, malformed("its list of tools cannot be read")
		}
		if len(tools)+len(page.Tools) > api.MaxMCPTools {
			return nil, malformed("it lists more than %d tools", api.MaxMCPTools)
		}
		for _, listed := range page.Tools {
			if tool := readTool(listed); tool.Name != "" && len(tool.Name) <= maxToolNameBytes {
				tools = append(tools, tool)
			}
		}
		if params["cursor"] = page.NextCursor; page.NextCursor == "" {
			slices.SortStableFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
			return slices.CompactFunc(tools, func(a, b Tool) bool { return a.Name == b.Name }), nil
		}
	}
	return nil, malformed("its list of tools has more than %d pages", maxPages)
}

func readTool(listed any) (tool Tool) {
	fields, _ := listed.(object)
	hints, _ := fields["annotations"].(object)
	description, _ := fields["description"].(string)
	schema, portable := tidySchema(fields["inputSchema"])
	tool = Tool{Description: transcript.Clip(strings.TrimSpace(description), maxDescriptionBytes), Schema: schema, Odd: !portable, ReadOnly: hints["readOnlyHint"] == true}
	tool.Name, _ = fields["name"].(string)
	tool.Version = digest(tool)
	return tool
}
