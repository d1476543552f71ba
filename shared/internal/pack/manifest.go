package pack

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/modules"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

const (
	maxManifestBytes = 32 << 10
	maxScriptBytes   = 1 << 20
	maxWasmBytes     = 16 << 20
	maxTools         = 16
	maxSites         = 32
)

// manifest is bobbin.json. It is a file of its own, so that SKILL.md stays valid for other agents.
type manifest struct {
	Sites   []string          `json:"sites,omitempty"`
	Runtime json.RawMessage   `json:"runtime,omitempty"`
	Tools   []json.RawMessage `json:"tools,omitempty"`
	Turns   int               `json:"turns,omitempty"`
}

func (c *Candidate) readManifest() error {
	f := c.find(manifestFile)
	if f == nil {
		return nil
	}
	text, err := f.readText(maxManifestBytes)
	if err != nil {
		return err
	}
	var m manifest
	if err = strictjson.Decode([]byte(text), &m); err == nil {
		err = c.take(m)
	}
	if err != nil {
		return api.Errorf(api.KindOf(err), "in %s, %w", manifestFile, err)
	}
	return nil
}

func (c *Candidate) take(m manifest) error {
	switch {
	case len(m.Sites) > maxSites || len(m.Tools) > maxTools:
		return api.Errorf(api.Limit, "there may be up to %d sites and %d tools", maxSites, maxTools)
	case m.Turns < 0 || m.Turns > api.MaxPackTurns:
		return api.Errorf(api.Limit, "turns must be from 0 to %d", api.MaxPackTurns)
	case (m.Runtime != nil) != (len(m.Tools) > 0 || m.Turns > 0):
		return invalid("tools and turns need a runtime, and a runtime needs one of them")
	}
	c.Pack.Turns = m.Turns
	for _, written := range m.Sites {
		site, err := cleanSite(written)
		if err != nil {
			return err
		}
		c.Pack.Sites = append(c.Pack.Sites, site)
	}
	for at, encoded := range m.Tools {
		if err := c.addTool(encoded); err != nil {
			return invalid("tool %d: %w", at+1, err)
		}
	}
	if m.Runtime == nil {
		return nil
	}
	return c.readRuntime(m.Runtime)
}

func (c *Candidate) addTool(encoded json.RawMessage) error {
	tool := struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters,omitempty"`
	}{Parameters: json.RawMessage(`{"type":"object","properties":{}}`)}
	if err := strictjson.Decode(encoded, &tool); err != nil {
		return err
	}
	spec, err := tools.Declare(tool.Name, tool.Description, tool.Parameters, c.Pack.Tools)
	if err == nil {
		c.Pack.Tools = append(c.Pack.Tools, spec)
	}
	return err
}

// HasTool reports whether a pack adds a tool.
func HasTool(pack api.Pack, name string) bool {
	return slices.ContainsFunc(pack.Tools, func(tool transcript.ToolSpec) bool { return tool.Name == name })
}

var runtimeKinds = map[string]api.RuntimeKind{".js": api.RuntimeJavaScript, ".wasm": api.RuntimeWASI}

func (c *Candidate) readRuntime(encoded json.RawMessage) error {
	var pinned struct {
		Path   string `json:"path"`
		SHA256 string `json:"sha256,omitempty"`
	}
	if err := strictjson.Decode(encoded, &pinned); err != nil {
		return invalid("runtime: %w", err)
	}
	name, _ := workspace.Clean(pinned.Path)
	runtime := api.PackRuntime{Kind: runtimeKinds[path.Ext(name)], Path: name, SHA256: strings.ToLower(strings.TrimSpace(pinned.SHA256))}
	f := c.find(name)
	if f == nil || runtime.Kind == "" {
		return invalid("the runtime %.200q is not a .js or .wasm file of the pack", pinned.Path)
	}
	c.Pack.Runtime = &runtime
	if runtime.Kind == api.RuntimeJavaScript {
		_, err := f.readAll(maxScriptBytes)
		return err
	}
	wasm, err := f.readAll(maxWasmBytes)
	if err != nil {
		return err
	}
	if err := modules.Check(wasm); err != nil {
		return invalid("the runtime %s cannot run: %w", name, err)
	}
	return nil
}
