package serve

import (
	"io"
	"net/http"
	"time"

	"bobbin/shared/api"
)

// exchange is one request and its response. Its deadlines move on with each read and write,
// so a long stream may take its time and a stalled one may not.
type exchange struct {
	http.ResponseWriter
	request io.ReadCloser
	status  int
	// token and failure are for the log.
	token   string
	failure api.ErrorKind
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) WriteHeader(status int) {
	e.status = status
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(data []byte) (int, error) {
	if e.status == 0 {
		e.status = http.StatusOK
	}
	_ = http.NewResponseController(e).SetWriteDeadline(time.Now().Add(stall))
	return e.ResponseWriter.Write(data)
}

func (e *exchange) Read(into []byte) (int, error) {
	control := http.NewResponseController(e)
	_ = control.SetReadDeadline(time.Now().Add(stall))
	count, err := e.request.Read(into)
	if err == io.EOF {
		// From here on, a deadline would end a slow call's context.
		_ = control.SetReadDeadline(time.Time{})
	}
	return count, err
}

func (e *exchange) Close() error { return e.request.Close() }

// logged writes one line for each request. It holds no query, parameter or file name, as those can be secret.
func (s *server) logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, original *http.Request) {
		began, e, r := time.Now(), &exchange{ResponseWriter: w, request: original.Body}, new(*original)
		r.Body = e
		control := http.NewResponseController(w)
		_ = control.SetWriteDeadline(time.Time{})
		if r.ContentLength != 0 {
			_ = control.SetReadDeadline(began.Add(stall))
		}
		for name, value := range map[string]string{
			"Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
			"X-Content-Type-Options":  "nosniff", "Cache-Control": "no-store", "Referrer-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		defer func() {
			name := r.Pattern
			if spec, known := api.Lookup(r.PathValue("method")); known {
				name = spec.Name
			}
			s.log.Info("request", "route", name, "status", e.status, "error", e.failure, "token", e.token, "ms", time.Since(began).Milliseconds())
		}()
		next.ServeHTTP(e, r)
	})
}
