package serve

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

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
