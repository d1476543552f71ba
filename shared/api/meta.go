package api

// Version is the product's version.
const Version = "0.1.0"

// Meta describes an engine.
type Meta struct {
	API          int      `json:"api" jsonschema:"Always 1."`
	Version      string   `json:"version"`
	Schema       int      `json:"schema" jsonschema:"The format version of the stores that it writes."`
	Stream       string   `json:"stream" jsonschema:"The id of this start of the engine, as in its events."`
	Store        string   `json:"store" jsonschema:"The id of its host store, which outlives a restart."`
	Scope        Scope    `json:"scope,omitempty" jsonschema:"Over HTTP: the scope of the caller's token."`
	Origins      []string `json:"origins,omitempty" jsonschema:"Over HTTP: the origins that the host answers under. A paired browser keeps its page tools off them."`
	Limits       Limits   `json:"limits"`
	Capabilities []string `json:"capabilities" jsonschema:"Such as kind:chat for a wire format, or tool:read for a tool."`
}
