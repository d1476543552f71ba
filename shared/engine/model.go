package engine

import (
	"cmp"
	"slices"

	"bobbin/shared/api"
	prices "bobbin/shared/internal/provider/catalog"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// model is a model with all that is known of it.
type model struct {
	api.ModelDetail
	// connection has only its id while it is missing, and then no request can be made.
	connection api.Connection
	// refused is the part of Lacks that was learned from failures.
	refused []transcript.Feature
}

const leastWindow, mostWindow = 2048, 100_000_000

// fallbackWindow stands in while a connection is missing.
const fallbackWindow = 128_000

// findModel asks no server, so that a turn makes no request but its own.
func (e *Engine) findModel(ref api.ModelRef) (*model, error) {
	known, err := e.host.Model(ref)
	if err != nil {
		return nil, err
	}
	m := &model{connection: known.Connection, refused: known.Lacks}
	m.Model, m.Override = e.combine(m.connection, ref.Model, known.ModelRecord), known.Override
	if m.Assumed = m.ContextTokens == 0; m.Assumed {
		m.ContextTokens = fallbackWindow
		if wire, err := wires.For(m.connection.Kind); err == nil {
			m.ContextTokens = wire.DefaultWindow()
		}
	}
	m.ContextTokens = min(max(m.ContextTokens, leastWindow), mostWindow)
	return m, nil
}

// modelOf is where a thread's next request goes, with the thread's own window if it has one.
func (e *Engine) modelOf(info store.Info) (*model, error) {
	m, err := e.findModel(api.ModelRef{Connection: info.Connection, Model: info.Model})
	if err == nil {
		m.ContextTokens = cmp.Or(info.ContextTokens, m.ContextTokens)
	}
	return m, err
}

func (m *model) ref() api.ModelRef { return api.ModelRef{Connection: m.connection.ID, Model: m.ID} }

func (m *model) source() transcript.Source {
	return transcript.Source{Connection: m.connection.ID, Kind: string(m.connection.Kind), Model: m.ID}
}

// combine lets each source correct the one before: the catalog, the server, its refusals, and the user.
func (e *Engine) combine(connection api.Connection, id string, record store.ModelRecord) api.Model {
	traits := prices.Lookup(connection.BaseURL, id, e.ports.Clock.Now())
	override := api.Traits{ContextTokens: record.Override.ContextTokens, Price: record.Override.Price}
	for _, better := range []api.Traits{record.Listed.Traits, record.Described, {Lacks: record.Lacks}, override} {
		traits.ContextTokens = cmp.Or(better.ContextTokens, traits.ContextTokens)
		traits.MostTokens = cmp.Or(better.MostTokens, traits.MostTokens)
		traits.OutputTokens = cmp.Or(better.OutputTokens, traits.OutputTokens)
		traits.Price = cmp.Or(better.Price, traits.Price)
		if better.Efforts != nil {
			traits.Efforts = better.Efforts
		}
		decided := func(feature transcript.Feature) bool { return better.Can(feature) || better.Cannot(feature) }
		traits.Has = append(slices.DeleteFunc(traits.Has, decided), better.Has...)
		traits.Lacks = append(slices.DeleteFunc(traits.Lacks, decided), better.Lacks...)
	}
	return api.Model{ID: id, Name: record.Listed.Name, Traits: traits}
}

// learn remembers a feature that the server has refused, and reports whether asking without it is new.
func (e *Engine) learn(m *model, failure *transcript.Failure) bool {
	if failure == nil || failure.Lacks == "" || m.Cannot(failure.Lacks) {
		return false
	}
	return e.host.NoteLacks(m.connection, m.ID, append(slices.Clip(m.refused), failure.Lacks)) == nil
}

// showModels publishes the open threads again, after something that they show of their models has changed.
func (e *Engine) showModels() {
	for _, t := range e.openThreads() {
		t.mu.Lock()
		if t.store != nil && t.problem == nil {
			_ = t.publish(nil) // The thread's next change publishes it too.
		}
		t.mu.Unlock()
	}
}
