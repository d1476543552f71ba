package api

// ConnectionKind is a wire format.
type ConnectionKind string

// The wire formats.
const (
	KindChat   ConnectionKind = "chat"
	KindOllama ConnectionKind = "ollama"
)

// Connection is a model server. Its key is kept by the host.
type Connection struct {
	ID      string         `json:"id"`
	Kind    ConnectionKind `json:"kind"`
	BaseURL string         `json:"baseUrl" jsonschema:"For chat, the URL that ends in /v1. For ollama, the server's root."`
	Name    string         `json:"name,omitempty" jsonschema:"What the panel calls it."`
}

// ConnectionRef names a connection.
type ConnectionRef struct {
	Connection string `json:"connection"`
}

// ConnectionList is the result of connections.list.
type ConnectionList struct {
	Connections []Connection `json:"connections"`
}

// ModelRef names a model of a connection.
type ModelRef struct {
	Connection string `json:"connection"`
	Model      string `json:"model"`
}

// Model is a model that a server offers.
type Model struct {
	ID            string `json:"id"`
	ContextTokens int64  `json:"contextTokens,omitempty" jsonschema:"Where the server reports it."`
}

// ModelList is the result of models.list.
type ModelList struct {
	Models []Model `json:"models"`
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
}

// KeyList is the result of keys.list.
type KeyList struct {
	Keys []KeyInfo `json:"keys"`
}
