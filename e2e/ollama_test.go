package e2e

import (
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/e2e/internal/ollama"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func TestRealOllama(t *testing.T) {
	server := ollama.Start(t)
	shared := browser.Launch(t).Connect()
	for _, kind := range []api.ConnectionKind{api.KindOllama, api.KindChat} {
		browser.Call(shared, api.ConnectionsPut, api.Connection{ID: string(kind), Kind: kind, BaseURL: server.URL})
	}

	t.Run("lists and tests its models", func(t *testing.T) {
		engine := shared.With(t)
		models := browser.Call(engine, api.ModelsList, api.ModelsParams{Connection: "ollama"}).Models
		if len(models) != 1 || models[0].ID != ollama.Model+":latest" {
			t.Errorf("It lists %+v.", models)
		}
		browser.Call(engine, api.ConnectionsTest, api.ModelRef{Connection: "ollama", Model: ollama.Model})
		_, err := api.ConnectionsTest.Call(t.Context(), engine, api.ModelRef{Connection: "ollama", Model: "absent"})
		if err == nil || !strings.Contains(err.Error(), "ollama pull") {
			t.Errorf("A model that is not installed gave %v.", err)
		}
	})

	for _, connection := range []string{"ollama", "chat"} {
		t.Run("calls a tool in the format "+connection, func(t *testing.T) {
			engine := shared.With(t)
			thread := browser.Call(engine, api.ThreadsCreate, api.CreateParams{Connection: connection, Model: ollama.Model}).ID
			if messages := askPuppet(t, engine, thread, "Note the weather."); len(messages) != 4 {
				t.Errorf("The turn has %d messages, want a request, a call, its result and an answer.", len(messages))
			}
			file := browser.Call(engine, api.FilesRead, api.ReadParams{Thread: thread, Path: ollama.Path})
			if string(file.Data) != ollama.Content {
				t.Errorf("The file holds %q.", file.Data)
			}
		})
	}

	t.Run("recovers from an overflow", func(t *testing.T) {
		engine := shared.With(t)
		thread := browser.Call(engine, api.ThreadsCreate, api.CreateParams{Connection: "ollama", Model: ollama.Model}).ID
		askPuppet(t, engine, thread, strings.Repeat("Rain. ", 900))
		// With a new window the engine guesses at the tokenizer again, and the puppet's is three times as wasteful.
		browser.Call(engine, api.ThreadsUpdate, api.UpdateParams{Thread: thread, ContextTokens: new(int64(8192))})
		messages := askPuppet(t, engine, thread, "And now?")
		if !slices.ContainsFunc(messages, func(m transcript.Message) bool { return m.Summary != nil && m.Text() == ollama.Greeting }) {
			t.Error("The thread has no summary.")
		}
		if count := server.Answered(t, "400"); count != 1 {
			t.Errorf("Ollama refused %d requests, want one.", count)
		}
	})
}

// askPuppet plays a turn that must end in the puppet's answer, and returns the transcript.
func askPuppet(t *testing.T, engine *browser.Engine, thread, text string) []transcript.Message {
	t.Helper()
	browser.Call(engine, api.TurnSend, api.SendParams{Thread: thread, Text: text})
	engine.WaitStatus(thread, api.StatusIdle)
	messages := browser.Call(engine, api.MessagesList, api.MessagesParams{Thread: thread}).Messages
	if last := messages[len(messages)-1]; last.Text() != ollama.Answer || last.Usage == nil {
		t.Fatalf("The turn ended with %+v.", last)
	}
	return messages
}
