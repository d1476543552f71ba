package engine

import (
	"context"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.MetaGet, (*Engine).meta)
}

func (e *Engine) meta(context.Context, api.Empty) (api.Meta, error) {
	meta := api.Meta{API: 1, Version: api.Version, Schema: store.Format, Stream: e.events.stream, Store: e.storeID, Limits: api.CurrentLimits()}
	for _, kind := range wires.Kinds() {
		meta.Capabilities = append(meta.Capabilities, "kind:"+string(kind))
	}
	if e.ports.Folders != nil {
		meta.Capabilities = append(meta.Capabilities, "folders")
	}
	if e.ports.Runner != nil && noSandbox(e.ports.Runner) == "" {
		meta.Capabilities = append(meta.Capabilities, "sandbox")
	}
	for _, tool := range slices.Concat(e.tools, e.appTools) {
		meta.Capabilities = append(meta.Capabilities, "tool:"+tool.Name)
	}
	return meta, nil
}
