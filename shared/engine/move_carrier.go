package engine

import (
	"context"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/store"
)

// carrier takes a move up to the point from which it can finish without its caller.
type carrier struct {
	engine *Engine
	host   *link
	move   store.Move
	params api.MoveParams
	needs  api.MoveNeeds
	sent   int64
}

func (c *carrier) carry(ctx context.Context) error {
	e := c.engine
	c.report(api.MoveWaiting)
	for frozen := (api.Frozen{}); frozen.Head == 0; {
		var err error
		if c.move.Leaving {
			frozen, err = e.freeze(ctx, api.FreezeParams{MoveRef: e.ownRef(c.move), WaitForJobs: c.params.WaitForJobs})
		} else {
			frozen, err = api.MovesFreeze.Call(ctx, c.host, api.FreezeParams{MoveRef: peerRef(c.move), WaitForJobs: c.params.WaitForJobs})
		}
		if err != nil {
			return err
		} else if ctx.Err() != nil {
			return errContextEnded
		}
	}
	c.report(api.MoveSending)
	transfer := c.fetch
	if c.move.Leaving {
		transfer = c.send
	}
	if err := transfer(ctx); err != nil {
		return err
	}
	if err := e.moves.beginSwitch(ctx, c.move.Thread); err != nil {
		return err
	}
	if c.report(api.MoveSwitching); !c.move.Leaving {
		return nil
	}
	_, err := e.seal(ctx, e.ownRef(c.move))
	return err
}

func (c *carrier) report(step api.MoveStep) {
	c.engine.moves.report(c.move.ID, api.MoveProgress{Thread: c.move.Thread, To: c.params.To, Step: step, Bytes: c.sent, Total: max(c.needs.Bytes, c.sent)})
}

// counted reports each range that is sent.
func (c *carrier) counted(send func(api.TransferWrite) (api.Upload, error)) *api.Uploader {
	return &api.Uploader{RangeBytes: remote.RangeBytes, Send: func(part api.TransferWrite) (api.Upload, error) {
		upload, err := send(part)
		if err == nil {
			c.sent += int64(len(part.Data))
			c.report(api.MoveSending)
		}
		return upload, err
	}}
}

func (c *carrier) send(ctx context.Context) (err error) {
	upload := c.counted(uploaderTo(ctx, c.host).Send)
	defer func() {
		if err != nil {
			remote.Close(ctx, c.host, upload.Transfer, err)
		}
	}()
	write, err := c.engine.frozenBundle(ctx, c.engine.ownRef(c.move))
	if err != nil {
		return err
	}
	if err := c.pour(write, upload); err != nil {
		return err
	}
	if err := c.teachModel(ctx); err != nil {
		return err
	}
	_, err = api.MovesStage.Call(ctx, c.host, api.StageParams{MoveRef: peerRef(c.move), Transfer: upload.Transfer})
	if api.KindOf(err) == api.NotFound {
		return api.Errorf(api.Conflict, "The host has lost the upload, or has another browser's copy of this thread. Try again, or move a fork of it.")
	}
	return err
}

func (c *carrier) fetch(ctx context.Context) error {
	e := c.engine
	upload := c.counted(func(part api.TransferWrite) (api.Upload, error) {
		if part.Offset > api.MaxReturnBytes {
			return api.Upload{}, errTooLargeToReturn
		}
		return e.writeTransfer(ctx, part)
	})
	defer func() { e.transfers.close(upload.Transfer) }()
	download, err := api.MovesExport.Call(ctx, c.host, peerRef(c.move))
	if err != nil {
		return err
	}
	err = c.pour(func(to io.Writer) error {
		_, err := remote.Download(ctx, c.host, download.Transfer, to)
		return err
	}, upload)
	if err == nil {
		_, err = e.stage(ctx, api.StageParams{MoveRef: e.ownRef(c.move), Transfer: upload.Transfer})
	}
	return err
}

func (c *carrier) pour(write func(io.Writer) error, upload *api.Uploader) error {
	err := write(upload)
	if err == nil {
		err = upload.Flush()
	}
	if err == nil {
		c.needs.Bytes = c.sent
		c.report(api.MoveChecking)
	}
	return err
}

// teachModel gives the host the price and window of the thread's model, where only this engine knows them.
// Without a price, costs would be unknown there, and a limit would hold the turn.
func (c *carrier) teachModel(ctx context.Context) error {
	ref := api.ModelRef{Connection: c.needs.Connection, Model: c.needs.Model}
	if ref.Model == "" {
		return nil
	}
	ours, err := c.engine.detail(ref)
	if err != nil {
		return err
	}
	theirs, err := api.ModelsGet.Call(ctx, c.host, api.ModelParams{ModelRef: ref, Cached: true})
	override := theirs.Override
	if theirs.Price == nil {
		override.Price = ours.Price
	}
	if theirs.Assumed && !ours.Assumed {
		override.ContextTokens = ours.ContextTokens
	}
	if err == nil && override != theirs.Override {
		_, err = api.ModelsSet.Call(ctx, onceOn{c.host}, api.OverrideParams{ModelRef: ref, ModelOverride: override})
	}
	// A connection that is not this browser's is not its to describe.
	if !remote.IsOutage(err) {
		return nil
	}
	return err
}
