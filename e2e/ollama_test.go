package e2e

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/e2e/internal/puppet"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func TestRealOllama(t *testing.T) {
	t.Parallel()
	server := puppet.StartOllama(t)
	shared := browser.Launch(t).Connect()
	callsToolInEachFormat(t, shared, server, api.KindOllama, api.KindChat, api.KindAnthropic, api.KindResponses)

	t.Run("is found, and lists and tests its models", func(t *testing.T) {
		engine := shared.With(t)
		wantFound(t, engine, api.LocalServer{Name: "Ollama", Kind: api.KindOllama, BaseURL: server.URL, Models: 1})
		models := browser.Call(engine, api.ModelsList, api.ModelsParams{Connection: "ollama"}).Models
		if len(models) != 1 || models[0].ID != puppet.Model+":latest" {
			t.Errorf("It lists %+v.", models)
		}
		tested := browser.Call(engine, api.ConnectionsTest, api.ModelRef{Connection: "ollama", Model: puppet.Model})
		if tested.ContextTokens != 16384 || !tested.Can(transcript.FeatureTools) || !tested.Cannot(transcript.FeatureVision) {
			t.Errorf("The model is described as %+v.", tested)
		}
		if compatible := browser.Call(engine, api.ModelsGet, api.ModelParams{ModelRef: api.ModelRef{Connection: "chat", Model: "unloaded"}}); compatible.ContextTokens != 4096 {
			t.Errorf("In the format that takes no window, a model is described as %+v.", compatible)
		}
		_, err := api.ConnectionsTest.Call(t.Context(), engine, api.ModelRef{Connection: "ollama", Model: "absent"})
		if err == nil || !strings.Contains(err.Error(), "ollama pull") {
			t.Errorf("A model that is not installed gave %v.", err)
		}
	})

	t.Run("does without what the model lacks", func(t *testing.T) {
		// Ollama ignores an image that it cannot use, so only its description of the model tells of that.
		wantToDoWithout(t, shared.With(t), api.Connection{ID: "untested", Kind: api.KindOllama, BaseURL: server.URL}, transcript.FeatureReasoning)
	})

	t.Run("recovers from an overflow", func(t *testing.T) {
		engine, before := shared.With(t), server.Overflows(t)
		thread := browser.Call(engine, api.ThreadsCreate, api.CreateParams{Connection: "ollama", Model: puppet.Model}).ID
		askPuppet(t, engine, thread, strings.Repeat("Rain. ", 1200))
		// With a new window the engine guesses at the tokenizer again, and the puppet's is three times as wasteful.
		browser.Call(engine, api.ThreadsUpdate, api.UpdateParams{Thread: thread, ContextTokens: new(int64(8192))})
		wantSummary(t, askPuppet(t, engine, thread, "And now?"))
		if count := server.Overflows(t) - before; count != 1 {
			t.Errorf("Ollama refused %d requests, want one.", count)
		}
	})
}

// callsToolInEachFormat saves a connection to the server for each kind, with the kind as its id.
func callsToolInEachFormat(t *testing.T, shared *browser.Engine, server *puppet.Server, kinds ...api.ConnectionKind) {
	t.Helper()
	for _, kind := range kinds {
		browser.Call(shared, api.ConnectionsPut, api.Connection{ID: string(kind), Kind: kind, BaseURL: server.URL})
		t.Run("calls a tool in the format "+string(kind), func(t *testing.T) {
			engine := shared.With(t)
			// The compact tools keep the prompt short.
			thread := browser.Call(engine, api.ThreadsCreate, api.CreateParams{Connection: string(kind), Model: puppet.Model, ContextTokens: 16384}).ID
			if messages := askPuppet(t, engine, thread, "Note the weather."); len(messages) != 4 {
				t.Errorf("The turn has %d messages, want a request, a call, its result and an answer.", len(messages))
			}
			file := browser.Call(engine, api.FilesRead, api.ReadParams{Thread: thread, Path: puppet.Path})
			if string(file.Data) != puppet.Content {
				t.Errorf("The file holds %q.", file.Data)
			}
		})
	}
}

// askPuppet plays a turn that must end in the puppet's answer, and returns the transcript.
func askPuppet(t *testing.T, engine *browser.Engine, thread, text string, files ...string) []transcript.Message {
	t.Helper()
	browser.Call(engine, api.TurnSend, api.SendParams{Thread: thread, Text: text, Files: files})
	engine.WaitStatus(thread, api.StatusIdle)
	messages := browser.Call(engine, api.MessagesList, api.MessagesParams{Thread: thread}).Messages
	if last := messages[len(messages)-1]; last.Text() != puppet.Answer || last.Usage == nil {
		t.Fatalf("The turn ended with %+v.", last)
	}
	return messages
}

func wantSummary(t *testing.T, messages []transcript.Message) {
	t.Helper()
	if !slices.ContainsFunc(messages, func(m transcript.Message) bool { return m.Summary != nil && m.Text() == puppet.Greeting }) {
		t.Error("The thread has no summary.")
	}
}

func wantFound(t *testing.T, engine *browser.Engine, want api.LocalServer) {
	t.Helper()
	if found := browser.Call(engine, api.ServersFind, api.FindParams{Addresses: []string{want.BaseURL}}).Servers; !slices.Equal(found, []api.LocalServer{want}) {
		t.Errorf("Found %+v, want %+v.", found, want)
	}
}

// wantToDoWithout sends an image and an effort to a model of which nothing is known yet.
func wantToDoWithout(t *testing.T, engine *browser.Engine, connection api.Connection, lacks ...transcript.Feature) {
	t.Helper()
	browser.Call(engine, api.ConnectionsPut, connection)
	thread := browser.Call(engine, api.ThreadsCreate, api.CreateParams{Connection: connection.ID, Model: puppet.Model, ContextTokens: 16384}).ID
	browser.Call(engine, api.ThreadsUpdate, api.UpdateParams{Thread: thread, Effort: new(api.EffortHigh)})
	var dot bytes.Buffer
	if err := png.Encode(&dot, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	browser.Call(engine, api.FilesWrite, api.WriteParams{Thread: thread, Path: "dot.png", Data: new(dot.Bytes())})
	askPuppet(t, engine, thread, "Look.", "dot.png")
	if got := browser.Call(engine, api.ThreadsGet, api.ThreadRef{Thread: thread}).Lacks; !slices.Equal(got, lacks) {
		t.Errorf("The model is said to lack %q, want %q.", got, lacks)
	}
}
