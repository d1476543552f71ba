package turn

import (
	"strconv"

	"bobbin/shared/transcript"
)

// Gauge turns bytes into tokens for one model. It learns from the usage that the
// provider reports and from its overflow errors, so no tokenizer is needed.
type Gauge struct {
	// For is a fingerprint of the model and window that it has learned about.
	For uint32 `json:"for,omitempty"`
	// Density is tokens for each 1,000 bytes.
	Density int64 `json:"density,omitempty"`
	// Extra is measured tokens that the bytes do not explain.
	Extra int64 `json:"extra,omitempty"`
	// Window is a context size, smaller than the thread's, that an overflow revealed.
	Window int64 `json:"window,omitempty"`
}

const (
	// English prose has about 250; outlines, code and other scripts have more.
	usualDensity, leastDensity = 333, 300
	// No tokenizer does much worse than a token for each byte.
	mostDensity = 1100
	// A window guessed from an overflow is never smaller than this.
	leastGuessedWindow = 4096
	// mostReplyTokens caps the quarter of the window that is kept for the reply.
	mostReplyTokens = 16384
)

func (g *Gauge) calibrateFor(source transcript.Source, window int64) {
	model := fingerprint(source.Connection + "\x00" + source.Model + "\x00" + strconv.FormatInt(window, 10))
	if g.For != model {
		*g = Gauge{For: model}
	}
}

func (g *Gauge) density() int64 {
	if g.Density == 0 {
		return usualDensity
	}
	return min(max(g.Density, leastDensity), mostDensity)
}

func (g *Gauge) tokens(bytes int) int64 { return int64(bytes)*g.density()/1000 + g.Extra }

func (g *Gauge) window(configured int64) int64 {
	if g.Window > 0 {
		return min(g.Window, configured)
	}
	return configured
}

func (g *Gauge) measure(tokens int64, bytes int) {
	if tokens <= 0 || bytes <= 0 {
		return
	}
	tokens = min(tokens, 1<<40)
	g.Density, g.Extra = min(max(tokens*1000/int64(bytes), leastDensity), mostDensity), 0
	g.Extra = max(0, tokens-g.tokens(bytes))
}

// overflowed corrects the gauge so that a request of this size no longer seems to fit.
func (g *Gauge) overflowed(failure transcript.Failure, bytes int, configured int64) {
	if failure.Window > 0 {
		g.Window = min(failure.Window, g.window(configured))
	}
	g.measure(failure.Tokens, bytes)
	window := g.window(configured)
	switch {
	case g.tokens(bytes) > window:
	case window*1100/int64(max(bytes, 1)) <= mostDensity:
		g.measure(window*11/10, bytes)
	default:
		// So few bytes cannot fill the window that was claimed.
		g.Window = min(window, max(g.tokens(bytes)*9/10, leastGuessedWindow))
	}
}

// countUse follows the context's size as a message joins one of so many bytes.
func (d *decision) countUse(message transcript.Message, before int) {
	state := &d.State
	switch usage := message.Usage; {
	case message.Setup != nil || message.Summary != nil:
		state.Used = d.Tokens()
	case usage != nil && usage.Input > 0:
		state.Used = usage.Input + usage.Output
	default:
		state.Used += int64(d.Context.Bytes-before) * state.Gauge.density() / 1000
	}
}

// Tokens is about the size of the next model request.
func (h Head) Tokens() int64 { return h.State.Gauge.tokens(h.Context.Bytes) }

// SmallWindow is the largest context that gets the compact tools and smaller results.
const SmallWindow = 16384

// space divides a model's window, in bytes.
type space struct {
	// limit is the largest request that leaves room for a reply.
	limit int
	// room is what is left of it for messages.
	room int
}

// leastRoom keeps the shares workable when the tools alone nearly fill a window.
const leastRoom = 2000

func (h Head) space() space {
	gauge := h.State.Gauge
	window := gauge.window(h.Window)
	tokens := window - min(window/4, mostReplyTokens) - gauge.Extra
	// Escaping can make a request's JSON larger than its text.
	limit := int(min(max(tokens, 0)*1000/gauge.density(), int64(h.Limits.StepBytes/2)))
	return space{limit: limit, room: max(limit-setupBytes(h.Context.Setup), leastRoom)}
}

func (s space) summary() int  { return min(s.room/5, 16_000) }
func (s space) pages() int    { return s.room / 4 }
func (s space) requests() int { return s.room / 3 }
func (s space) tail() int     { return s.room / 4 }

// ResultBudget is the most bytes of one tool result: what can still be sent word
// for word after everything before it has been summarised.
func (h Head) ResultBudget() int {
	const ample, callBytes = 64 << 10, 400
	if h.State.InScript() {
		return h.Limits.StepBytes
	}
	space := h.space()
	if h.Window <= SmallWindow {
		return space.tail()
	}
	budget := space.room * 3 / 5
	if space.room < ample {
		budget = min(budget, h.roomAfterSummary(len(h.Context.recent()))-callBytes)
	}
	return max(budget, space.tail())
}
