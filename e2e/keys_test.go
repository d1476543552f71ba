package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

const sealedKey = "sk-Zq7vK2mXw9Lp4TbR8cYd3HfN6sJg"

func TestKeys(t *testing.T) {
	t.Parallel()
	e := browser.Launch(t).Connect()
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browser.Engine)
	}{
		{"BadKeyIsRefused", badKeyIsRefused},
		{"KeyGoesWithItsConnection", keyGoesWithItsConnection},
		{"ChangedURLGetsNoKey", changedURLGetsNoKey},
		{"RedirectGetsNoKey", redirectGetsNoKey},
		{"NodeServerGetsEachRequestOnce", nodeServerGetsEachRequestOnce},
		{"AlteredRecordIsRefused", alteredRecordIsRefused},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, e.With(t)) })
	}
}

func connectWithKey(t *testing.T, e *browser.Engine, replies ...enginetest.Reply) (*enginetest.Model, api.Connection) {
	t.Helper()
	model := enginetest.NewModel(enginetest.Sequence(replies...))
	model.Key = sealedKey
	connection := connectScripted(t, e, model)
	browser.Call(e, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: "\uFEFF " + sealedKey + "\r\n"})
	return model, connection
}

func wantFailure(t *testing.T, e *browser.Engine, thread, want string) {
	t.Helper()
	if reason := e.WaitStatus(thread, api.StatusFailed).Reason; !strings.Contains(reason, want) || strings.Contains(reason, sealedKey) {
		t.Errorf("The reason is %q, want it to hold %q and no key.", reason, want)
	}
}

func badKeyIsRefused(t *testing.T, e *browser.Engine) {
	_, connection := connectWithKey(t, e, enginetest.Say("The old key stayed."))
	for _, test := range []struct {
		params any
		kind   api.ErrorKind
	}{
		{api.KeyParams{Connection: connection.ID, Key: " \n"}, api.Invalid},
		{api.KeyParams{Connection: connection.ID, Key: sealedKey + "\nmore"}, api.Invalid},
		{api.KeyParams{Connection: connection.ID, Key: sealedKey + "…"}, api.Invalid},
		{api.KeyParams{Connection: "none", Key: sealedKey}, api.NotFound},
		{map[string]any{"connection": connection.ID, "key": 7}, api.Invalid},
		{[]string{connection.ID, sealedKey}, api.Invalid},
	} {
		_, err := e.Call(context.Background(), api.KeysPut.Name, json.RawMessage(browser.Literal(test.params)))
		if api.KindOf(err) != test.kind || strings.Contains(err.Error(), sealedKey) {
			t.Errorf("%v gave %v, want %s and no key.", test.params, err, test.kind)
		}
	}
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)
}

func keyGoesWithItsConnection(t *testing.T, e *browser.Engine) {
	_, connection := connectWithKey(t, e)
	listed := func() bool {
		info := api.KeyInfo{Connection: connection.ID, Origin: strings.TrimSuffix(connection.BaseURL, "/v1")}
		return slices.Contains(browser.Call(e, api.KeysList, api.Empty{}).Keys, info)
	}
	if !listed() {
		t.Error("The key is not listed.")
	}
	browser.Call(e, api.ConnectionsDelete, api.ConnectionRef{Connection: connection.ID})
	if listed() {
		t.Error("The key outlived its connection.")
	}
}

func changedURLGetsNoKey(t *testing.T, e *browser.Engine) {
	_, connection := connectWithKey(t, e)
	other := enginetest.NewModel(enginetest.Sequence())
	connection.BaseURL = modelserver.Serve(t, other) + "/v1"
	browser.Call(e, api.ConnectionsPut, connection)
	wantFailure(t, e, startScripted(e, connection), "was saved for")
	wantRequests(t, other, 0)
}

func redirectGetsNoKey(t *testing.T, e *browser.Engine) {
	other := enginetest.NewModel(enginetest.Sequence())
	moved := httptest.NewServer(http.RedirectHandler(modelserver.Serve(t, other)+"/v1/chat/completions", http.StatusTemporaryRedirect))
	defer moved.Close()
	_, connection := connectWithKey(t, e)
	connection.BaseURL = moved.URL + "/v1"
	browser.Call(e, api.ConnectionsPut, connection)
	browser.Call(e, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: sealedKey})
	wantFailure(t, e, startScripted(e, connection), "redirect")
	wantRequests(t, other, 0)
}

func alteredRecordIsRefused(t *testing.T, e *browser.Engine) {
	_, connection := connectWithKey(t, e)
	other := enginetest.NewModel(enginetest.Sequence())
	origin := modelserver.Serve(t, other)
	e.Page.Run(`(async () => {
		const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) });
		const vault = await done(indexedDB.open("vault"));
		const secrets = vault.transaction("secrets", "readwrite").objectStore("secrets");
		const record = await done(secrets.get(` + browser.Literal("connection:"+connection.ID) + `));
		await done(secrets.put({ ...record, origin: ` + browser.Literal(origin) + ` }));
		vault.close();
	})()`)
	connection.BaseURL = origin + "/v1"
	browser.Call(e, api.ConnectionsPut, connection)
	wantFailure(t, e, startScripted(e, connection), "damaged")
	wantRequests(t, other, 0)
}
