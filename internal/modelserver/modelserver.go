// Package modelserver serves a scripted model on a loopback port, for tests.
package modelserver

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
)

// Serve serves model until the test ends, and returns the server's root URL.
// That is the base URL of an ollama connection; add /v1 for a chat connection.
func Serve(t testing.TB, model *enginetest.Model) string {
	t.Helper()
	server := httptest.NewUnstartedServer(Handler(model))
	// The test's context ends held replies, which Close would wait for.
	server.Config.BaseContext = func(net.Listener) context.Context { return t.Context() }
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// Handler answers HTTP requests with model.
func Handler(model *enginetest.Model) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		header := map[string]string{}
		for name := range r.Header {
			header[name] = r.Header.Get(name)
		}
		response, err := model.Do(r.Context(), engine.HTTPRequest{Method: r.Method, URL: r.URL.String(), Header: header, Body: body})
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		for name, value := range response.Header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(response.Status)
		_, err = io.Copy(flusher{w}, response.Body)
		if errors.Join(err, response.Body.Close()) != nil {
			panic(http.ErrAbortHandler)
		}
	})
}

// flusher sends each part of a stream at once.
type flusher struct{ w http.ResponseWriter }

func (f flusher) Write(part []byte) (int, error) {
	count, err := f.w.Write(part)
	if err != nil {
		return count, err
	}
	return count, http.NewResponseController(f.w).Flush()
}
