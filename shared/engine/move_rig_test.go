package engine_test

import (
	"context"
	"path"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
)

// moving is a browser's engine and its host, in virtual time, with a wire that can fail.
type moving struct {
	*lending
	// cutAt names the method from whose request on the host is out of reach.
	cutAt atomic.Value
	away  atomic.Bool
	// silent means that a host which is away leaves requests unanswered.
	silent bool
	room   atomic.Int64
}

func onPair(t *testing.T, browser, host files, play func(*moving)) {
	synctest.Test(t, func(t *testing.T) {
		model := enginetest.NewModel(done)
		m := &moving{lending: &lending{
			rig:  &rig{TB: t, disk: crashdisk.Holding(browser), model: model, pages: &pages{}},
			host: &rig{TB: t, disk: crashdisk.Holding(host), model: model},
			wire: &wire{model: model, scope: api.ScopeBrowser},
		}}
		m.room.Store(1 << 40)
		m.startHost()
		m.startBrowser()
		play(m)
	})
}

// onThread starts from a thread that has had one turn in the browser.
func onThread(t *testing.T, play func(*moving)) {
	onPair(t, nil, nil, func(m *moving) {
		do(m.rig, api.ConnectionsPut, storyConnection)
		do(m.rig, api.ModelsSet, api.OverrideParams{ModelRef: storyModel, ModelOverride: api.ModelOverride{Price: &storyPrice}})
		m.pair()
		m.thread = do(m.rig, api.ThreadsCreate, api.CreateParams{Connection: storyModel.Connection, Model: storyModel.Model, Title: "Moving"}).ID
		m.ask(m.thread, "Before.")
		play(m)
	})
}

func (m *moving) pair() {
	do(m.rig, api.HostsAttach, api.HostAddress{URL: pairedOrigin})
	do(m.rig, api.HostsCopyConnection, api.ConnectionRef{Connection: storyConnection.ID})
}

func (m *moving) startBrowser() {
	m.open(m.rig, engine.Ports{HTTP: m, App: m.pages, Room: func() (int64, error) { return m.room.Load(), nil }}, nil)
}

func (m *moving) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	if request.Secret != nil && request.Secret.Host {
		if m.cutAt.CompareAndSwap(path.Base(request.URL), "") {
			m.away.Store(true)
		}
		if m.away.Load() {
			if m.silent {
				<-ctx.Done()
			}
			return engine.HTTPResponse{}, engine.ErrNotSent
		}
	}
	return m.wire.Do(ctx, request)
}

// cutOff has a move lose its host at a step.
func (m *moving) cutOff(to api.Place, step, says string) {
	m.Helper()
	m.cutAt.Store(step)
	refuse(m.rig, api.Unavailable, says, api.ThreadsMove, m.to(to))
}

func (m *moving) to(place api.Place) api.MoveParams {
	return api.MoveParams{Thread: m.thread, To: place}
}

func (m *moving) hello() api.SendParams { return api.SendParams{Thread: m.thread, Text: "Hello?"} }

func (m *moving) obstacles(to api.Place) (kinds []api.ObstacleKind) {
	m.Helper()
	for _, obstacle := range do(m.rig, api.ThreadsCheckMove, m.to(to)).Obstacles {
		kinds = append(kinds, obstacle.Kind)
	}
	return kinds
}
