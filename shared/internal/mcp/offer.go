package mcp

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/transcript"
)

const (
	prefix = transcript.MCPGateway + "_"

	maxAliasBytes = 64
	// maxOffered keeps a request well within OpenAI's 128 tools.
	maxOffered    = 48
	maxOfferBytes = 24 << 10
)

// Callable is a tool as it was when it was looked up.
type Callable struct {
	Tool
	Alias  string
	Use    api.MCPUse
	entry  api.MCPEntry
	paired bool
	server *server
}

var unsafeInName = lazy.Regexp(`[^A-Za-z0-9]+`)

func slug(name string) string { return strings.Trim(unsafeInName().ReplaceAllString(name, "_"), "_") }

// index names every tool so that providers and scripts take it. Tools that would share a name all get a
// digest of their own, so that a name in a transcript does not come to mean another that is listed beside it.
func (s *Servers) index() {
	var all []Callable
	taken := map[string]int{}
	for _, each := range s.servers {
		for _, tool := range each.Tools {
			alias := prefix + transcript.Clip(slug(each.Name), 20) + "_" + slug(tool.Name)
			taken[alias]++
			all = append(all, Callable{Tool: tool, Alias: alias, Use: each.useOf(tool), entry: each.MCPEntry, paired: each.Paired, server: each})
		}
	}
	for at, each := range all {
		if taken[each.Alias] > 1 || len(each.Alias) > maxAliasBytes {
			all[at].Alias = transcript.Clip(each.Alias, maxAliasBytes-9) + "_" + digest(each.entry.Name, each.Name)[:8]
		}
	}
	s.callable = all
}

// Usable lists the tools that a thread may call. paired says that the thread is a paired browser's.
func (s *Servers) Usable(paired bool) Toolset {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.callable), func(each Callable) bool {
		return each.entry.Off || each.Use == api.MCPUseOff || (paired && !each.paired)
	})
}

// Toolset is in the order of its servers.
type Toolset []Callable

func (c Callable) spec() transcript.ToolSpec {
	return transcript.ToolSpec{Name: c.Alias, Description: strings.TrimSpace(fmt.Sprintf("From the MCP server %q. %s", c.entry.Name, c.Description)), Schema: c.Schema}
}

func (t Toolset) byServer() (groups []Toolset) {
	for at, each := range t {
		if at == 0 || each.server != t[at-1].server {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], each)
	}
	return groups
}

// Offer gives a model whole servers for as long as they fit in about a twelfth of its window, and the gateway for the rest.
func (t Toolset) Offer(window int64) (specs []transcript.ToolSpec) {
	budget := int(min(window/4, maxOfferBytes))
	room := budget
	var rest Toolset
	for _, group := range t.byServer() {
		var own []transcript.ToolSpec
		size := 0
		for _, each := range group {
			if spec := each.spec(); !each.Odd {
				own, size = append(own, spec), size+len(spec.Name)+len(spec.Description)+len(spec.Schema)
			}
		}
		if size <= room && len(specs)+len(own) <= maxOffered {
			specs, room = append(specs, own...), room-size
			group = slices.DeleteFunc(group, func(each Callable) bool { return !each.Odd })
		}
		rest = append(rest, group...)
	}
	if len(rest) > 0 {
		specs = append(specs, rest.gateway(budget/4))
	}
	return specs
}
