package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

const sealedKey = "sk-Zq7vK2mXw9Lp4TbR8cYd3HfN6sJg"

func TestKeys(t *testing.T) {
	b := browser.Launch(t)
	e := b.Connect()
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browser.Engine)
	}{
		{"BadKeyIsRefused", badKeyIsRefused},
		{"KeyGoesWithItsConnection", keyGoesWithItsConnection},
		{"ChangedURLGetsNoKey", changedURLGetsNoKey},
		{"RedirectGetsNoKey", redirectGetsNoKey},
		{"AlteredRecordIsRefused", alteredRecordIsRefused},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, e.With(t)) })
	}
	t.Run("KeyIsInNoFile", func(t *testing.T) { keyIsInNoFile(t, b.With(t), e.With(t)) })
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

func keyIsInNoFile(t *testing.T, b *browser.Browser, e *browser.Engine) {
	const threadControl, vaultControl = "Control-Hx4Wn8Qe2Uy6Ab1Mo5", "Control-Pk3Vr7Di9Fz0Cs4Gt8"
	_, connection := connectWithKey(t, e,
		enginetest.Say("You sent "+sealedKey),
		enginetest.Reply{Status: 401, Error: "Incorrect key: " + sealedKey},
		enginetest.Say("The key is still there."),
	)
	thread := startScripted(e, connection)
	e.WaitStatus(thread, api.StatusIdle)
	browser.Call(e, api.TurnSend, api.SendParams{Thread: thread, Text: threadControl})
	wantFailure(t, e, thread, "key")
	// The vault stores a connection's id in the clear, next to its key.
	browser.Call(e, api.ConnectionsPut, api.Connection{ID: vaultControl, Kind: api.KindChat, BaseURL: connection.BaseURL})
	browser.Call(e, api.KeysPut, api.KeyParams{Connection: vaultControl, Key: sealedKey})
	if strings.Contains(browser.Literal(e.Events())+b.Console(), sealedKey) {
		t.Error("The key is in an event or in the console.")
	}
	b.Kill()

	if found := filesHolding(t, b.Profile(), sealedKey); len(found) > 0 {
		t.Errorf("The key is in %q.", found)
	}
	for control, place := range map[string]string{threadControl: "File System", vaultControl: "IndexedDB"} {
		if found := filesHolding(t, b.Profile(), control); !strings.Contains(strings.Join(found, " "), place) {
			t.Errorf("The control for %s was found only in %q.", place, found)
		}
	}
	b.Start()
	e = b.Connect()
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)
}

func filesHolding(t *testing.T, root, text string) (paths []string) {
	t.Helper()
	forms := storedForms(text)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(content, form) }) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// storedForms spells text raw and as base64 at each alignment, and each of those as UTF-16 too.
func storedForms(text string) (forms [][]byte) {
	spellings := []string{text}
	for skip := range 3 {
		whole := text[skip : len(text)-(len(text)-skip)%3]
		spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(whole)))
	}
	for _, spelling := range spellings {
		little, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(spelling)))
		// Without its last zero, ASCII in this form also occurs in the big-endian one.
		forms = append(forms, []byte(spelling), little[:len(little)-1])
	}
	return forms
}
