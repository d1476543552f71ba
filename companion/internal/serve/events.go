package serve

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"bobbin/shared/api"
)

// heartbeat keeps a proxy from closing a quiet stream.
const heartbeat = 15 * time.Second

func (s *server) streamEvents(w http.ResponseWriter, r *http.Request, c caller) error {
	if !c.token.Scope.Covers(api.ScopeBrowser) {
		return api.Errorf(api.Forbidden, "A token of the scope %s has no threads, and so no events.", c.token.Scope)
	}
	audience := c.token.Device
	if c.token.Scope == api.ScopeFull {
		audience = everything
	}
	// Neither of these can use a page for a thread.
	if !c.token.Web && c.token.ID != localID {
		defer s.hub.listen(audience)()
	}
	_, at, _, _ := s.hub.after(audience, place{})
	if stream, seq, resumed := strings.Cut(r.Header.Get("Last-Event-ID"), ":"); resumed {
		at.stream = stream
		at.seq, _ = strconv.ParseInt(seq, 10, 64)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	// A write that fails makes the flush fail too.
	fmt.Fprintf(w, "id: %s:%d\n\n", at.stream, at.seq)
	for {
		frames, next, whole, grown := s.hub.after(audience, at)
		// A revoked token hears nothing more.
		if _, err := s.verify(r); err != nil {
			return err
		}
		if at = next; !whole {
			fmt.Fprintf(w, "event: reset\nid: %s:%d\ndata: {}\n\n", at.stream, at.seq)
		}
		for _, frame := range frames {
			_, _ = w.Write(frame)
		}
		if err := http.NewResponseController(w).Flush(); err != nil {
			return err
		}
		select {
		case <-grown:
		case <-time.After(heartbeat):
			_, _ = io.WriteString(w, ":\n\n")
		case <-r.Context().Done():
			return nil
		case <-s.hub.closing:
			return nil
		}
	}
}
