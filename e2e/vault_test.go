package e2e

import (
	"context"
	"os"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

const vaultPhrase = "crème brûlée Qm4Xv8Ze"

func TestVault(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	e := b.Connect()
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browser.Browser, *browser.Engine)
	}{
		{"LockedVaultSendsNothing", lockedVaultSendsNothing},
		{"PassphraseIsChangedAndRemoved", passphraseIsChangedAndRemoved},
		{"ResetForgetsOnlyTheKeys", resetForgetsOnlyTheKeys},
		{"Format1Opens", format1VaultOpens},
	} {
		t.Run(test.name, func(t *testing.T) {
			browser.Call(e.With(t), api.VaultReset, api.Empty{})
			test.run(t, b.With(t), e.With(t))
		})
	}
}

func wantRefusal[P, R any](t *testing.T, e *browser.Engine, kind api.ErrorKind, method api.Method[P, R], params P) {
	t.Helper()
	if _, err := method.Call(context.Background(), e, params); api.KindOf(err) != kind {
		t.Fatalf("%s gave %q (%v), want %q.", method.Name, api.KindOf(err), err, kind)
	}
}

func wantVault(t *testing.T, e *browser.Engine, want api.VaultState) {
	t.Helper()
	if got := browser.Call(e, api.VaultStatus, api.Empty{}).State; got != want {
		t.Fatalf("The vault is %s, want %s.", got, want)
	}
}

func lockedVaultSendsNothing(t *testing.T, b *browser.Browser, e *browser.Engine) {
	model, connection := connectWithKey(t, e, enginetest.Say("Unlocked."))
	browser.Call(e, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: vaultPhrase})
	browser.Call(e, api.VaultLock, api.Empty{})
	e.WaitEvent(func(event api.Event) bool { return event.Vault != nil && event.Vault.State == api.VaultLocked })

	failed := e.WaitStatus(startScripted(e, connection), api.StatusFailed)
	if failed.Cause != transcript.FailureLocked {
		t.Errorf("The cause is %q: %s", failed.Cause, failed.Reason)
	}
	wantRefusal(t, e, api.Locked, api.ModelsList, api.ModelsParams{Connection: connection.ID})
	wantRefusal(t, e, api.Locked, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: "another-key"})
	wantRefusal(t, e, api.Unauthorized, api.VaultUnlock, api.PassphraseParams{Passphrase: "creme brulee"})
	wantRequests(t, model, 0)
	e.WaitStatus(startScripted(e, connectScripted(t, e, enginetest.NewModel(enginetest.Sequence(enginetest.Say("No key."))))), api.StatusIdle)

	browser.Call(e, api.VaultUnlock, api.PassphraseParams{Passphrase: " cre\u0300me bru\u0302le\u0301e Qm4Xv8Ze\r\n"})
	browser.Call(e, api.TurnRetry, api.ResumeParams{Thread: failed.ID})
	e.WaitStatus(failed.ID, api.StatusIdle)

	stream := e.WaitReady("")
	b.KillEngine()
	e.WaitReady(stream)
	wantVault(t, e, api.VaultLocked)
}

func passphraseIsChangedAndRemoved(t *testing.T, _ *browser.Browser, e *browser.Engine) {
	const next = "a second passphrase"
	_, connection := connectWithKey(t, e, enginetest.Say("Changed."), enginetest.Say("Removed."))
	wantRefusal(t, e, api.Conflict, api.VaultLock, api.Empty{})
	wantRefusal(t, e, api.Invalid, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: "short"})
	browser.Call(e, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: vaultPhrase})
	wantRefusal(t, e, api.Unauthorized, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: next})
	browser.Call(e, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: next, Current: vaultPhrase})
	browser.Call(e, api.VaultLock, api.Empty{})
	wantRefusal(t, e, api.Unauthorized, api.VaultUnlock, api.PassphraseParams{Passphrase: vaultPhrase})
	browser.Call(e, api.VaultUnlock, api.PassphraseParams{Passphrase: next})
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)

	wantRefusal(t, e, api.Unauthorized, api.VaultRemovePassphrase, api.PassphraseParams{Passphrase: vaultPhrase})
	browser.Call(e, api.VaultRemovePassphrase, api.PassphraseParams{Passphrase: next})
	wantVault(t, e, api.VaultDevice)
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)
}

func resetForgetsOnlyTheKeys(t *testing.T, _ *browser.Browser, e *browser.Engine) {
	_, connection := connectWithKey(t, e, enginetest.Say("Before."), enginetest.Say("After."))
	thread := e.WaitStatus(startScripted(e, connection), api.StatusIdle).ID
	browser.Call(e, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: vaultPhrase})
	browser.Call(e, api.VaultLock, api.Empty{})
	browser.Call(e, api.VaultReset, api.Empty{})
	wantVault(t, e, api.VaultDevice)
	if keys := browser.Call(e, api.KeysList, api.Empty{}).Keys; len(keys) > 0 {
		t.Errorf("These keys stayed: %v", keys)
	}
	wantLastText(t, e, thread, "Before.")
	browser.Call(e, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: sealedKey})
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)
}

// The fixture's key is bound to an origin that nothing serves, so the proof that it opens is
// the refusal to send it elsewhere: a record that does not open is reported as damaged.
func format1VaultOpens(t *testing.T, _ *browser.Browser, e *browser.Engine) {
	fixture, err := os.ReadFile("testdata/vault-format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	model := enginetest.NewModel(enginetest.Sequence())
	connection := browser.Call(e, api.ConnectionsPut, api.Connection{ID: "fixture", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model)})
	for _, mode := range []string{"device", "passphrase"} {
		browser.Call(e, api.VaultReset, api.Empty{})
		e.Page.Run(`(async () => {
			const { key, secret } = JSON.parse(` + browser.Literal(string(fixture)) + `, (_, value) => value?.bytes ? Uint8Array.fromBase64(value.bytes) : value).` + mode + `;
			const stored = key.raw ? await crypto.subtle.importKey("raw", key.raw, "AES-GCM", false, ["encrypt", "decrypt"]) : key;
			const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) });
			const vault = await done(indexedDB.open("vault"));
			const writing = vault.transaction(["keys", "secrets"], "readwrite");
			writing.objectStore("keys").add(stored, "` + mode + `");
			await done(writing.objectStore("secrets").add(secret));
			vault.close();
		})()`)
		if mode == "passphrase" {
			browser.Call(e, api.VaultUnlock, api.PassphraseParams{Passphrase: vaultPhrase})
		}
		if reason := e.WaitStatus(startScripted(e, connection), api.StatusFailed).Reason; !strings.Contains(reason, "saved for https://models.invalid") {
			t.Errorf("With the %s key: %s", mode, reason)
		}
	}
	wantRequests(t, model, 0)
}
