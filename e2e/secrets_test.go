package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestSecretsAreStoredAndShownNowhere(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	e := b.Connect()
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
	browser.Call(e, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: vaultPhrase})
	shown := map[string][]byte{
		"the events":     []byte(browser.Literal(e.Events())),
		"the bundle":     unpacked(t, exported(e, thread, api.FormatBundle)),
		"the transcript": exported(e, thread, api.FormatMarkdown),
	}
	for place, content := range shown {
		if !holds(content, storedForms(threadControl)) {
			t.Errorf("The control was not found in %s.", place)
		}
	}
	shown["the console"] = []byte(b.Console())
	b.Kill()

	for _, secret := range []string{sealedKey, vaultPhrase} {
		found := filesHolding(t, b.Profile(), secret)
		for place, content := range shown {
			if holds(content, storedForms(secret)) {
				found = append(found, place)
			}
		}
		if len(found) > 0 {
			t.Errorf("%q is in %q.", secret, found)
		}
	}
	for control, place := range map[string]string{threadControl: "File System", vaultControl: "IndexedDB"} {
		if found := filesHolding(t, b.Profile(), control); !strings.Contains(strings.Join(found, " "), place) {
			t.Errorf("The control for %s was found only in %q.", place, found)
		}
	}
	b.Start()
	e = b.Connect()
	browser.Call(e, api.VaultUnlock, api.PassphraseParams{Passphrase: vaultPhrase})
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
		if holds(content, forms) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func holds(content []byte, forms [][]byte) bool {
	return slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(content, form) })
}

// storedForms spells text raw, in hex, as in a URL and as base64 at each alignment, and each of those as UTF-16 too.
func storedForms(text string) (forms [][]byte) {
	spellings := []string{text, hex.EncodeToString([]byte(text)), url.QueryEscape(text)}
	for skip := range 3 {
		whole := text[skip : len(text)-(len(text)-skip)%3]
		spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(whole)), base64.URLEncoding.EncodeToString([]byte(whole)))
	}
	for _, spelling := range spellings {
		little, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(spelling)))
		// Without its last zero, ASCII in this form also occurs in the big-endian one.
		forms = append(forms, []byte(spelling), little[:len(little)-1])
	}
	return forms
}

func exported(e *browser.Engine, thread string, format api.ExportFormat) (content []byte) {
	transfer := browser.Call(e, api.ThreadsExport, api.ExportParams{Thread: thread, Format: format}).Transfer
	for {
		part := browser.Call(e, api.TransfersRead, api.TransferRead{Transfer: transfer, Offset: int64(len(content))})
		if content = append(content, part.Data...); part.Done {
			return content
		}
	}
}

func unpacked(t *testing.T, bundle []byte) []byte {
	t.Helper()
	records, err := zstd.DecodeTo(nil, bundle)
	if err != nil {
		t.Fatal(err)
	}
	return records
}
