package engine

import "bobbin/shared/internal/provider"

// meter times a streaming reply, in Unix milliseconds.
type meter struct {
	first, last int64
	// bytes counts what came after the first piece, which took an unknown time to write.
	bytes int64
}

func (m *meter) add(piece provider.Piece, now int64) {
	if m.last = now; m.first == 0 {
		m.first = now
		return
	}
	m.bytes += int64(len(piece.Text) + len(piece.Reasoning) + len(piece.Arguments))
}

func (m *meter) millis() int64 { return m.last - m.first }

// rate is in tokens a second, or 0 while it is too early to tell.
func (m *meter) rate() int64 {
	const leastMillis, bytesInToken = 300, 4
	if m.millis() < leastMillis {
		return 0
	}
	return max(1, m.bytes*1000/bytesInToken/m.millis())
}
