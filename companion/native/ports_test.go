package native

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"bobbin/internal/portserver"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
)

func TestDiskPort(t *testing.T) {
	enginetest.Disk(t, func(t *testing.T) engine.Disk { return disk{dir: t.TempDir()} })
}

func TestLackOfRoomIsErrDiskFull(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("This system has no /dev/full.")
	}
	full := disk{dir: t.TempDir()}
	if err := os.Symlink("/dev/full", filepath.Join(full.dir, "a.db")); err != nil {
		t.Fatal(err)
	}
	opened, err := full.Open("a.db", false)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	if _, err := opened.WriteAt([]byte("x"), 0); !errors.Is(err, engine.ErrDiskFull) {
		t.Errorf("WriteAt = %v, want ErrDiskFull", err)
	}
}

func portWithKey(_ *testing.T, connection, origin, key string) engine.HTTP {
	return newHTTPPort(&keyring{keys: map[string]savedKey{connection: {Origin: origin, Key: key}}}, &keyring{})
}

func TestHTTPPort(t *testing.T) {
	fixture := portserver.Start(t)
	fixture.Open = portWithKey
	enginetest.HTTP(t, fixture)
}

func TestUntrustedCertificateIsNotSent(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") }))
	defer server.Close()
	_, err := newHTTPPort(&keyring{}, &keyring{}).Do(t.Context(), engine.HTTPRequest{Method: "POST", URL: server.URL})
	if !errors.Is(err, engine.ErrNotSent) || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("Do = %v, want ErrNotSent that names the certificate", err)
	}
}

func TestKeyIsBlankedInAMalformedResponse(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		defer connection.Close()
		if request, err := http.ReadRequest(bufio.NewReader(connection)); err == nil {
			fmt.Fprintf(connection, "refused:%s\r\n\r\n", request.Header.Get("X-Key"))
		}
	}()
	origin := "http://" + listener.Addr().String()
	request := engine.HTTPRequest{Method: "GET", URL: origin, Secret: &engine.SecretHeader{Connection: "main", Name: "X-Key"}}
	_, err = portWithKey(t, "main", origin, "sk-secret-key").Do(t.Context(), request)
	if err == nil || !strings.Contains(err.Error(), "refused:*************") {
		t.Errorf("Do = %v, want an error with the key blanked", err)
	}
}

func TestBlankingDoesNotDependOnChunks(t *testing.T) {
	const key = "aab/aab/aa"
	hidden := newBlanker(key)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{key, `aab\/aab\/aa`, "aab/", "a", "x"})).Draw(t, "text"), "")
		var chunks []io.Reader
		for rest := text; rest != ""; {
			size := rapid.IntRange(1, len(rest)).Draw(t, "size")
			chunks, rest = append(chunks, strings.NewReader(rest[:size])), rest[size:]
		}
		got, err := io.ReadAll(hidden.inBody(io.NopCloser(iotest.DataErrReader(io.MultiReader(chunks...)))))
		if err != nil || string(got) != hidden.inText(text) || strings.Contains(strings.ReplaceAll(string(got), `\`, ""), key) {
			t.Fatalf("read %q, %v; want %q", got, err, hidden.inText(text))
		}
	})
}
