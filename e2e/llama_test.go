package e2e

import (
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/e2e/internal/puppet"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func TestRealLlamaCpp(t *testing.T) {
	t.Parallel()
	server := puppet.StartLlama(t)
	shared := browser.Launch(t).Connect()
	callsToolInEachFormat(t, shared, server, api.KindChat, api.KindAnthropic, api.KindResponses)

	t.Run("is found, and describes its model", func(t *testing.T) {
		engine := shared.With(t)
		wantFound(t, engine, api.LocalServer{Name: "llama.cpp", Kind: api.KindChat, BaseURL: server.URL + "/v1", Models: 1})
		// A test of the connection offers only another tool than the puppet calls, and llama.cpp does not survive that.
		described := browser.Call(engine, api.ModelsGet, api.ModelParams{ModelRef: api.ModelRef{Connection: "chat", Model: puppet.Model}})
		if described.ContextTokens != puppet.LlamaWindow || !described.Can(transcript.FeatureTools) || !described.Cannot(transcript.FeatureVision) {
			t.Errorf("The model is described as %+v.", described)
		}
	})

	t.Run("does without what the model lacks", func(t *testing.T) {
		wantToDoWithout(t, shared.With(t), api.Connection{ID: "untested", Kind: api.KindChat, BaseURL: server.URL}, transcript.FeatureVision)
	})

	t.Run("recovers from an overflow", func(t *testing.T) {
		engine := shared.With(t)
		// The thread is told of a larger window than the server has, so only the error can reveal the truth.
		thread := browser.Call(engine, api.ThreadsCreate, api.CreateParams{Connection: "chat", Model: puppet.Model, ContextTokens: 16384}).ID
		askPuppet(t, engine, thread, strings.Repeat("Rain. ", 500))
		browser.Call(engine, api.ThreadsUpdate, api.UpdateParams{Thread: thread, ContextTokens: new(int64(16000))})
		wantSummary(t, askPuppet(t, engine, thread, strings.Repeat("Snow. ", 500)))
		if count := server.Overflows(t); count != 1 {
			t.Errorf("llama.cpp refused %d requests, want one.", count)
		}
	})
}
