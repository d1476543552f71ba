package enginetest

import (
	"context"
	"slices"

	"bobbin/shared/internal/port"
)

// pull reports a download of two parts, of 3,000 and 1,000 bytes. The model exists once its last line has been read.
func (m *Model) pull(ctx context.Context, name string) port.HTTPResponse {
	var reply Reply
	if m.Pull != nil {
		reply = m.Pull(name)
	}
	line := func(fields object) string { return toJSON(fields) + "\n" }
	part := func(digest string, completed, total int) string {
		return line(object{"status": "pulling " + digest, "digest": "sha256:" + digest, "completed": completed, "total": total})
	}
	parts := streamParts{
		prose:   []string{line(object{"status": "pulling manifest"}), part("aaaa", 0, 3000), part("aaaa", 1500, 3000)},
		finish:  part("aaaa", 3000, 3000) + part("bbbb", 1000, 1000) + line(object{"status": "success"}),
		failure: line(object{"error": reply.Error}),
	}
	response := parts.response(ctx, "application/x-ndjson", reply)
	if body, isStream := response.Body.(*replyBody); isStream && !reply.Break && reply.Error == "" {
		body.drained = func() {
			known := slices.Contains(m.names(), name)
			m.mu.Lock()
			defer m.mu.Unlock()
			if !known {
				m.pulled = append(m.pulled, name)
			}
		}
	}
	return response
}
