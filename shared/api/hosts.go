package api

// HostState says whether the paired host can be used.
type HostState string

// The states of a paired host.
const (
	// HostNone means that no host is paired.
	HostNone HostState = "none"
	// HostConnecting lasts from the engine's start to the host's first answer, or the lack of one.
	HostConnecting HostState = "connecting"
	HostReachable  HostState = "reachable"
	// HostAway does not answer. The engine keeps trying.
	HostAway HostState = "away"
	// HostRevoked refuses the token, so it must be connected again.
	HostRevoked HostState = "revoked"
	// HostLocked has its token in a locked vault.
	HostLocked HostState = "locked"
)

// Host is the `bobbin serve` that this engine is paired with.
type Host struct {
	State  HostState `json:"state"`
	URL    string    `json:"url,omitempty" jsonschema:"Its origin."`
	Reason string    `json:"reason,omitempty" jsonschema:"Why it cannot be used now, and what to do."`

	Scope        Scope    `json:"scope,omitempty" jsonschema:"The token's."`
	Version      string   `json:"version,omitempty"`
	Capabilities []string `json:"capabilities,omitempty" jsonschema:"As its meta.get last gave them."`

	Threads int            `json:"threads" jsonschema:"How many threads live there."`
	Moves   []MoveProgress `json:"moves" jsonschema:"The moves that are under way."`
}

// HostAddress names a host.
type HostAddress struct {
	URL string `json:"url" jsonschema:"As people type it. Plain http is only for this machine or its own network."`
}

// ConnectParams are the params of hosts.connect.
type ConnectParams struct {
	HostAddress
	Token string `json:"token" jsonschema:"Space around it is dropped."`
}
