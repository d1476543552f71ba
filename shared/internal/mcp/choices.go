package mcp

import (
	"maps"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

type choice struct {
	Off bool `json:"off,omitempty"`
	// Trusted is the version that the user trusts.
	Trusted string `json:"trusted,omitempty"`
}

func (r record) useOf(tool Tool) api.MCPUse {
	switch chosen := r.Choices[tool.Name]; {
	case chosen.Off:
		return api.MCPUseOff
	case chosen.Trusted == tool.Version:
		return api.MCPUseTrust
	}
	return api.MCPUseAsk
}

func (r *record) choose(use api.MCPUse, names []string) error {
	if use != api.MCPUseOff && use != api.MCPUseAsk && use != api.MCPUseTrust {
		return api.Errorf(api.Invalid, "The use must be off, ask or trust.")
	}
	for _, name := range names {
		if _, listed := r.tool(name); !listed {
			return api.Errorf(api.NotFound, "The MCP server %q has no tool %.80q.", r.Name, name)
		}
	}
	for _, tool := range r.Tools {
		if chosen := (choice{Off: use == api.MCPUseOff}); names == nil || slices.Contains(names, tool.Name) {
			if use == api.MCPUseTrust {
				chosen.Trusted = tool.Version
			}
			r.Choices[tool.Name] = chosen
		}
	}
	return nil
}

// Trust is the answer "always" to a question, for the tool as it was when that was asked.
func (s *Servers) Trust(asked transcript.MCPTrust) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	target, err := s.find(asked.Server)
	if err != nil {
		return err
	}
	return s.edit(target, func(r *record) error {
		if tool, _ := r.tool(asked.Tool); digest(r.Key, tool.Version) != asked.Version || r.useOf(tool) == api.MCPUseOff {
			return api.Errorf(api.Conflict, "The tool has changed or been turned off since this was asked, so it is not trusted. Answer without that.")
		}
		return r.choose(api.MCPUseTrust, []string{asked.Tool})
	})
}

// takeTools stores a list that differs from the last. If the user has turned any tool off, new ones start off too.
func (s *Servers) takeTools(target *server, tools []Tool) error {
	if target.gone || slices.Equal(tools, target.Tools) {
		return nil
	}
	return s.edit(target, func(r *record) error {
		picks := slices.ContainsFunc(r.Tools, func(tool Tool) bool { return r.useOf(tool) == api.MCPUseOff })
		for _, tool := range tools {
			_, known := r.tool(tool.Name)
			if _, chosen := r.Choices[tool.Name]; picks && !known && !chosen {
				r.Choices[tool.Name] = choice{Off: true}
			}
		}
		if r.Tools = tools; len(r.Choices) > 2*api.MaxMCPTools {
			maps.DeleteFunc(r.Choices, func(name string, _ choice) bool {
				_, listed := r.tool(name)
				return !listed
			})
		}
		return nil
	})
}
