package turn

import (
	"cmp"
	"slices"

	"bobbin/shared/transcript"
)

// Context is the part of a line that a model is sent. It is a value: With leaves
// every earlier copy as it was, provided that only one of them grows.
type Context struct {
	Setup transcript.Setup
	// Messages is the newest summary, if there is one, and then all after its watermark.
	Messages []transcript.Message
	// Bytes is about the size of a request.
	Bytes int
	// Prefix is the id of the newest setup or summary. While it stays the same,
	// each request is the one before plus new messages.
	Prefix int64
	images imageLoad
}

// NewContext builds a context from the setup and summary in force, either of
// which may be the zero message, and the line's entries after the summary's watermark.
func NewContext(setup, summary transcript.Message, entries []transcript.Message) Context {
	context := Context{Prefix: max(setup.ID, summary.ID)}
	if setup.Setup != nil {
		context.Setup = *setup.Setup
	}
	return context.filled(summary, entries)
}

func (c Context) filled(summary transcript.Message, entries []transcript.Message) Context {
	c.Messages, c.Bytes, c.images = nil, setupBytes(c.Setup), imageLoad{}
	var watermark int64
	if summary.Summary != nil {
		c.Messages, watermark = append(c.Messages, summary), summary.Summary.Through
		c.Bytes += messageBytes(summary)
	}
	for _, entry := range entries {
		if entry.ID > watermark && entry.Setup == nil && entry.Summary == nil {
			c = c.With(entry)
		}
	}
	return c
}

// With is the context after one more entry.
func (c Context) With(entry transcript.Message) Context {
	switch {
	case entry.Partial:
		return c
	case entry.Setup != nil:
		c.Setup, c.Prefix = *entry.Setup, entry.ID
		return c.filled(c.summary(), c.Messages)
	case entry.Summary != nil:
		c.Prefix = entry.ID
		return c.filled(entry, c.Messages)
	case entry.Role == transcript.RoleNote:
		if run := entry.Run; run != nil && len(c.Messages) > 0 && c.Messages[len(c.Messages)-1].ID > run.After {
			c = c.withoutRunsAfter(run.After)
		}
		entry.Role, entry.Facts, entry.Blocks = transcript.RoleUser, "", transcript.TextBlocks(notePrefix+entry.Text())
	case entry.ID < c.Prefix:
		entry.Blocks = withoutReasoning(entry.Blocks)
	}
	c.Messages = append(c.Messages, entry)
	c.Bytes += messageBytes(entry)
	c.images.add(entry)
	return c
}

const notePrefix = "[From Bobbin, not the user] "

// withoutReasoning drops what a provider has signed against a prefix that is gone.
func withoutReasoning(blocks []transcript.Block) []transcript.Block {
	kept := make([]transcript.Block, 0, len(blocks))
	for _, block := range blocks {
		if block.Type != transcript.BlockReasoning {
			block.Opaque = ""
			kept = append(kept, block)
		}
	}
	return kept
}

// Call is a call of a reply in the context, or the zero call if there is no such one.
func (c Context) Call(reply int64, index int) transcript.Call {
	recent := c.recent()
	at, found := slices.BinarySearchFunc(recent, reply, func(m transcript.Message, id int64) int { return cmp.Compare(m.ID, id) })
	if !found {
		return transcript.Call{}
	}
	for _, block := range recent[at].Blocks {
		if block.Call != nil {
			if index--; index < 0 {
				return *block.Call
			}
		}
	}
	return transcript.Call{}
}

func (c Context) summary() transcript.Message {
	if len(c.Messages) > 0 && c.Messages[0].Summary != nil {
		return c.Messages[0]
	}
	return transcript.Message{}
}

// recent is the messages after the watermark, by rising id.
func (c Context) recent() []transcript.Message {
	if c.summary().Summary != nil {
		return c.Messages[1:]
	}
	return c.Messages
}

func (c Context) endsWith(role transcript.Role) bool {
	return len(c.Messages) > 0 && c.Messages[len(c.Messages)-1].Role == role
}

// framingBytes stands for the markers that a chat template puts around each item.
const framingBytes = 24

func setupBytes(setup transcript.Setup) int {
	size := len(setup.System)
	for _, tool := range setup.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema) + framingBytes
	}
	return size
}

func messageBytes(message transcript.Message) int {
	if message.Summary != nil {
		return len(message.Summary.Prompt) + framingBytes
	}
	return message.Bytes() + imagesAsBytes(message) + framingBytes*max(1, len(message.Blocks))
}
