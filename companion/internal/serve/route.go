package serve

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"bobbin/shared/api"
)

// A route that fails has its error sent as JSON. If it has begun its body, the connection is cut,
// so that the client cannot take a part for the whole.
type route func(http.ResponseWriter, *http.Request) error

var statuses = map[api.ErrorKind]int{
	api.Invalid: http.StatusBadRequest, api.NotFound: http.StatusNotFound, api.Conflict: http.StatusConflict,
	api.Limit: http.StatusRequestEntityTooLarge, api.Locked: http.StatusLocked, api.Unauthorized: http.StatusUnauthorized,
	api.Forbidden: http.StatusForbidden, api.Unavailable: http.StatusServiceUnavailable,
	api.Corrupt: http.StatusUnprocessableEntity, api.Internal: http.StatusInternalServerError,
}

var errTooManyTries = api.Errorf(api.Limit, "There have been too many failed attempts. Wait a minute.")

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := handle(w, r)
	if err == nil {
		return
	}
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		err = api.Errorf(api.Limit, "The body is larger than this route's limit of %d bytes.", tooLarge.Limit)
	}
	response := w.(*exchange)
	if response.failure = api.KindOf(err); response.status != 0 {
		panic(http.ErrAbortHandler)
	}
	status := statuses[response.failure]
	switch {
	case errors.Is(err, errTooManyTries):
		status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", "60")
	case status == http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Del("Content-Disposition")
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"error": api.AsError(err)})
}

func reply(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}

// body refuses more than a limit: at once, if the request says how long it is.
func body(w http.ResponseWriter, r *http.Request, limit int64) (io.Reader, error) {
	if r.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return http.MaxBytesReader(w, r.Body, limit), nil
}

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
