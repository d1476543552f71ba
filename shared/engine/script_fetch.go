package engine

import (
	"context"
	"slices"

	"bobbin/shared/internal/grant"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

// startFetch reserves a script's HTTP request, if a grant allows it now.
func (c *change) startFetch(intent store.Intent, call transcript.Call, files *tools.Files) error {
	e := c.thread.engine
	grants, err := e.host.Grants()
	if err != nil {
		return err
	}
	request, err := grant.Check(grants, call.Arguments)
	if err != nil {
		return c.refuseCall(files, call, err)
	}
	return c.reserve(intent, func(ctx context.Context, f *flight) store.Receipt {
		report := e.broker.Fetch(ctx, f.ticket, request)
		return store.Receipt{Outcome: report.Outcome, Report: &report}
	})
}

// grantsNote is what a model that can write scripts must know of the grants.
func (e *Engine) grantsNote(setup transcript.Setup) (string, error) {
	if !slices.ContainsFunc(setup.Tools, func(spec transcript.ToolSpec) bool { return spec.Name == tools.Code.Spec.Name }) {
		return "", nil
	}
	grants, err := e.host.Grants()
	return grant.Note(grants), err
}
