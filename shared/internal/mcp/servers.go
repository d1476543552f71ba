package mcp

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
)

var errTooMany = api.Errorf(api.Limit, "There can be at most %d MCP servers. Remove some first.", api.MaxMCPServers)

// record is what is stored of a server.
type record struct {
	api.MCPEntry
	Paired bool   `json:"paired,omitempty"`
	Tools  []Tool `json:"tools,omitempty"`
	// Choices outlive a tool that the server stops listing. One that is not here asks.
	Choices map[string]choice `json:"choices,omitempty"`
}

func (r record) tool(name string) (Tool, bool) {
	if at := slices.IndexFunc(r.Tools, func(tool Tool) bool { return tool.Name == name }); at >= 0 {
		return r.Tools[at], true
	}
	return Tool{}, false
}

// server is guarded by the lock of its Servers.
type server struct {
	record
	state   api.MCPState
	problem string
	// gate is held while it is connected to or listed.
	gate   chan struct{}
	link   *link
	listed int64
	gone   bool
}

func newServer(stored record) *server {
	return &server{record: stored, state: api.MCPIdle, gate: make(chan struct{}, 1)}
}

// Servers is the user's MCP servers. It is safe for concurrent use.
type Servers struct {
	port  port.MCP
	host  *store.Host
	clock port.Clock
	// announce must not block.
	announce func()
	closing  sync.WaitGroup

	mu      sync.Mutex
	servers []*server
	// callable is every tool of every server, under its alias.
	callable []Callable
}

// Open reads the stored servers, and connects to none.
func Open(reach port.MCP, host *store.Host, clock port.Clock, announce func()) (*Servers, error) {
	s := &Servers{port: reach, host: host, clock: clock, announce: announce}
	err := host.MCPServers(func() any {
		s.servers = append(s.servers, newServer(record{}))
		return &s.servers[len(s.servers)-1].record
	})
	s.index()
	return s, err
}

// Close ends every session. No other call may be under way.
func (s *Servers) Close() {
	s.mu.Lock()
	for _, each := range s.servers {
		s.retire(each)
	}
	s.mu.Unlock()
	s.closing.Wait()
}

func (s *Servers) find(name string) (*server, error) {
	if at := slices.IndexFunc(s.servers, func(each *server) bool { return each.Name == name }); at >= 0 {
		return s.servers[at], nil
	}
	return nil, api.Errorf(api.NotFound, "There is no MCP server %.80q. Use a name from the list.", name)
}

// edit stores what change makes of a server's record.
func (s *Servers) edit(target *server, change func(*record) error) error {
	next := target.record
	next.Choices = map[string]choice{}
	maps.Copy(next.Choices, target.Choices)
	err := change(&next)
	if err == nil {
		err = s.host.PutMCPServer(next.Name, next)
	}
	if err == nil {
		target.record = next
		s.index()
		s.announce()
	}
	return err
}

// List describes the servers, by name.
func (s *Servers) List() []api.MCPServer {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := []api.MCPServer{}
	for _, each := range s.servers {
		list = append(list, s.view(each))
	}
	return list
}

func (s *Servers) view(of *server) api.MCPServer {
	view := api.MCPServer{MCPEntry: of.MCPEntry, Paired: of.Paired, State: of.state, Problem: of.problem, Tools: []api.MCPTool{}}
	if of.Off {
		view.State, view.Problem = api.MCPOff, ""
	}
	for _, each := range s.callable {
		if each.server == of {
			changed := each.Use == api.MCPUseAsk && of.Choices[each.Name].Trusted != ""
			view.Tools = append(view.Tools, api.MCPTool{Name: each.Name, Alias: each.Alias, Description: each.Description, Use: each.Use, Changed: changed})
		}
	}
	return view
}

// Admit refuses entries that could not be added.
func (s *Servers) Admit(entries []api.MCPEntry) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.admit(entries)
}

func (s *Servers) admit(entries []api.MCPEntry) error {
	count := len(s.servers)
	for _, entry := range entries {
		if entry.Name == "" || entry.Key == "" || len(entry.Name) > maxNameBytes || len(entry.Key)+len(entry.Address) > api.MaxNameBytes || checkTimeout(entry.Timeout) != nil {
			return api.Errorf(api.Invalid, "The entry %.64q is not one that mcp.parse gives.", entry.Name)
		}
		if _, err := s.find(entry.Name); err != nil {
			count++
		}
	}
	if count > api.MaxMCPServers {
		return errTooMany
	}
	return nil
}

// Add saves servers. One that replaces its namesake at the same address keeps the user's choices, as when only its token is new.
func (s *Servers) Add(entries []api.MCPEntry) error {
	var unused []string
	defer func() { s.forget(unused...) }()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admit(entries); err != nil {
		return err
	}
	for _, entry := range entries {
		var next record
		old, _ := s.find(entry.Name)
		if old != nil && old.Address == entry.Address {
			next = old.record
		}
		next.MCPEntry = entry
		if err := s.host.PutMCPServer(entry.Name, next); err != nil {
			return err
		}
		if old != nil {
			if s.drop(old); old.Key != entry.Key {
				unused = append(unused, old.Key)
			}
		}
		s.servers = append(s.servers, newServer(next))
		slices.SortFunc(s.servers, func(a, b *server) int { return strings.Compare(a.Name, b.Name) })
		s.index()
		s.announce()
	}
	return nil
}

// Remove forgets a server. A call that is under way ends first.
func (s *Servers) Remove(name string) error {
	var unused []string
	defer func() { s.forget(unused...) }()
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.find(name)
	if err == nil {
		err = s.host.DeleteMCPServer(name)
	}
	if err == nil {
		s.drop(old)
		s.index()
		s.announce()
		unused = append(unused, old.Key)
	}
	return err
}

func (s *Servers) drop(old *server) {
	old.gone = true
	s.retire(old)
	s.servers = slices.DeleteFunc(s.servers, func(each *server) bool { return each == old })
}

// forget runs without the lock, as a host's vault may be waiting for the engine.
func (s *Servers) forget(keys ...string) {
	for _, key := range keys {
		_ = s.port.Forget(key) // The host drops what is left over at its next start.
	}
}

func checkTimeout(seconds int64) error {
	if seconds < 1 || seconds > api.MaxMCPSeconds {
		return api.Errorf(api.Invalid, "The time limit must be from 1 to %d seconds.", api.MaxMCPSeconds)
	}
	return nil
}

// Update changes what the user has chosen for a server.
func (s *Servers) Update(change api.MCPChange) (api.MCPServer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	target, err := s.find(change.Server)
	if err != nil {
		return api.MCPServer{}, err
	}
	err = s.edit(target, func(r *record) error {
		if change.Off != nil {
			r.Off = *change.Off
		}
		if change.Paired != nil {
			r.Paired = *change.Paired
		}
		if change.Timeout != nil {
			r.Timeout = *change.Timeout
		}
		if err := checkTimeout(r.Timeout); err != nil || (change.Use == "" && change.Tools == nil) {
			return err
		}
		return r.choose(change.Use, change.Tools)
	})
	if target.Off {
		s.retire(target)
		target.state, target.problem = api.MCPIdle, ""
	}
	return s.view(target), err
}
