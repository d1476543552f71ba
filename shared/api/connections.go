package api

// ConnectionKind is a wire format.
type ConnectionKind string

// The wire formats.
const (
	KindAnthropic ConnectionKind = "anthropic"
	KindChat      ConnectionKind = "chat"
	KindGemini    ConnectionKind = "gemini"
	KindResponses ConnectionKind = "responses"
	KindOllama    ConnectionKind = "ollama"
)

// Connection is a model server. Its key is kept by the host.
type Connection struct {
	ID      string         `json:"id"`
	Kind    ConnectionKind `json:"kind"`
	BaseURL string         `json:"baseUrl" jsonschema:"As people paste it: with or without the version, or a whole endpoint."`
	Name    string         `json:"name,omitempty" jsonschema:"What the panel calls it."`

	StallSeconds int `json:"stallSeconds,omitempty" jsonschema:"How long the server may stay silent before a request is given up: 300 by default, and 900 on a private address."`
}

// ConnectionRef names a connection.
type ConnectionRef struct {
	Connection string `json:"connection"`
}

// ConnectionList is the result of connections.list.
type ConnectionList struct {
	Connections []Connection `json:"connections"`
}

// KeyParams are the params of keys.put.
type KeyParams struct {
	Connection string `json:"connection"`
	Key        string `json:"key" jsonschema:"Space around it is dropped."`
}

// KeyInfo says that a key exists.
type KeyInfo struct {
	Connection string `json:"connection"`
	Origin     string `json:"origin" jsonschema:"The only origin that the key is sent to."`
	Variable   string `json:"variable,omitempty" jsonschema:"The environment variable that holds the key, if it is not a saved one."`
}

// KeyList is the result of keys.list.
type KeyList struct {
	Keys []KeyInfo `json:"keys"`
}
