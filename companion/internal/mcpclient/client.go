// Package mcpclient is the companion's MCP port, on the official SDK. It holds the
// configuration and the tokens of each server, and keeps them from the core.
package mcpclient

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// Vault keeps a text under each key.
type Vault interface {
	Get(key string) (text string, found bool)
	Put(key, text string) error
	Delete(key string) error
	// Blanker gives what takes each spelling of the secrets out of a text.
	Blanker(secrets []string) func(text string) string
}

// record is a launch from mcp.parse, filled in, and what signing in has added.
type record struct {
	URL          string            `json:"url,omitempty"`
	Headers      map[string]string `json:"headers,omitempty"`
	ClientID     string            `json:"clientId,omitempty"`
	ClientSecret string            `json:"clientSecret,omitempty"`
	Command      string            `json:"command,omitempty"`
	Args         []string          `json:"args,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
	Cwd          string            `json:"cwd,omitempty"`
	Secrets      []string          `json:"secrets,omitempty"`

	// Challenge is the WWW-Authenticate of the last refusal, which a sign-in starts from.
	Challenge []string `json:"challenge,omitempty"`
	Grant     *grant   `json:"grant,omitempty"`
}

// Client implements engine.MCP.
type Client struct {
	vault Vault
	web   http.RoundTripper
	// editing orders the changes to records, and renewing the uses of refresh tokens, which may be good only once.
	editing, renewing sync.Mutex
	// signIns holds a *signIn by its server's key.
	signIns sync.Map
}

// New makes a client. The transport must never send a request twice.
func New(vault Vault, web http.RoundTripper) *Client { return &Client{vault: vault, web: web} }

// StartsCommands implements engine.MCP.
func (*Client) StartsCommands() bool { return true }

// Forget implements engine.MCP.
func (c *Client) Forget(key string) error {
	c.editing.Lock()
	defer c.editing.Unlock()
	return c.vault.Delete(key)
}

// Open implements engine.MCP.
func (c *Client) Open(ctx context.Context, key string) (engine.MCPSession, error) {
	saved, err := c.read(key)
	if err != nil {
		return nil, err
	}
	opened := &session{client: c, key: key, secrets: saved.secrets()}
	if err := opened.connect(ctx, saved); err != nil {
		return nil, err
	}
	return opened, nil
}

func (c *Client) read(key string) (saved record, _ error) {
	if text, _ := c.vault.Get(key); json.Unmarshal([]byte(text), &saved) != nil {
		return saved, &engine.MCPError{Fault: engine.MCPUnauthorized, Detail: "its configuration is no longer in the vault, so add it again"}
	}
	return saved, nil
}

func (c *Client) edit(key string, change func(*record)) error {
	c.editing.Lock()
	defer c.editing.Unlock()
	saved, err := c.read(key)
	if err != nil {
		return err
	}
	change(&saved)
	encoded, err := json.Marshal(saved) //nolint:gosec // For the vault.
	if err != nil {
		return err
	}
	return c.vault.Put(key, string(encoded))
}

// Add answers mcp.add.
func (c *Client) Add(ctx context.Context, core api.Caller, config string) (api.MCPAdded, error) {
	if len(config) > api.MaxMCPConfigBytes {
		return api.MCPAdded{}, api.Errorf(api.Limit, "The configuration is longer than %d KiB. Paste only its mcpServers.", api.MaxMCPConfigBytes>>10)
	}
	concealed, texts := conceal(config)
	parsed, err := api.MCPParse.Call(ctx, core, api.MCPConfig{Config: concealed})
	for at := 0; at < len(parsed.Entries) && err == nil; at++ {
		err = c.vault.Put(parsed.Entries[at].Key, fill(parsed.Launches[at], texts))
	}
	if err != nil {
		return api.MCPAdded{}, err
	}
	return api.MCPRegister.Call(ctx, core, parsed)
}
