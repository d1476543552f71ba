package e2e

import (
	"fmt"
	"testing"
	"time"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/chromium"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// connectScripted serves model, and saves a new connection to it.
func connectScripted(t *testing.T, e *browser.Engine, model *enginetest.Model) api.Connection {
	t.Helper()
	id := fmt.Sprint("model-", len(browser.Call(e, api.ConnectionsList, api.Empty{}).Connections))
	return browser.Call(e, api.ConnectionsPut, api.Connection{ID: id, Kind: api.KindChat, BaseURL: modelserver.Serve(t, model) + "/v1"})
}

func createScripted(e *browser.Engine, connection api.Connection) string {
	return browser.Call(e, api.ThreadsCreate, api.CreateParams{Connection: connection.ID, Model: enginetest.ModelName, Title: "Test"}).ID
}

// startScripted sends the first message of a new thread, and returns the thread's id.
func startScripted(e *browser.Engine, connection api.Connection) string {
	thread := createScripted(e, connection)
	browser.Call(e, api.TurnSend, api.SendParams{Thread: thread, Text: "Begin."})
	return thread
}

func wantLastText(t *testing.T, e *browser.Engine, thread, want string) {
	t.Helper()
	messages := browser.Call(e, api.MessagesList, api.MessagesParams{Thread: thread}).Messages
	if got := messages[len(messages)-1].Text(); got != want {
		t.Errorf("The last message is %q, want %q.", got, want)
	}
}

func wantRequests(t *testing.T, model *enginetest.Model, want int) {
	t.Helper()
	if got := len(model.Requests()); got != want {
		t.Fatalf("The model got %d requests, want %d.", got, want)
	}
}

func awaitSignal(t *testing.T, what string, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(chromium.Timeout):
		t.Fatalf("Timed out waiting for %s.", what)
	}
}
