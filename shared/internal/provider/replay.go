package provider

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Entry is a message made fit for the model that it goes to.
type Entry struct {
	// Role is user, assistant or tool.
	Role transcript.Role
	Text string
	// Reasoning holds blocks only if the same model wrote them.
	Reasoning []transcript.Block
	Calls     []EntryCall
	// Result is set for the role tool.
	Result transcript.Result
}

// EntryCall is a call whose id, name and arguments any server accepts.
type EntryCall struct {
	ID, Name string
	// Arguments is always a JSON object.
	Arguments string
	Opaque    string
}

// EncodeMessages gives the JSON of each message, from the request's cache or else
// from what shape returns. It leaves out replies that say nothing, which servers refuse.
func EncodeMessages(request Request, shape func(Entry) any) ([][]byte, error) {
	encoded := make([][]byte, 0, len(request.Messages))
	var reply transcript.Message
	for _, message := range request.Messages {
		if message.Role == transcript.RoleAssistant {
			reply = message
		}
		data, cached := request.Cache[message.ID]
		if !cached {
			if entry := request.entry(message, reply); entry.Role != transcript.RoleAssistant || entry.Text != "" || len(entry.Calls) > 0 {
				var err error
				if data, err = Marshal(shape(entry)); err != nil {
					return nil, fmt.Errorf("encode message %d: %w", message.ID, err)
				}
			}
			// A message that was never stored has no id of its own.
			if request.Cache != nil && message.ID != 0 {
				request.Cache[message.ID] = data
			}
		}
		if data != nil {
			encoded = append(encoded, data)
		}
	}
	return encoded, nil
}

// entry converts message; reply is the last assistant message up to and including it.
func (r Request) entry(message, reply transcript.Message) Entry {
	switch message.Role {
	case transcript.RoleAssistant:
		return r.replyEntry(message)
	case transcript.RoleTool:
		entry := Entry{Role: transcript.RoleTool}
		for _, block := range message.Blocks {
			if block.Result != nil {
				entry.Text = block.Text
				entry.Result = transcript.Result{Call: r.callID(reply, block.Result.Call), Name: portableName(block.Result.Name), Outcome: block.Result.Outcome}
			}
		}
		return entry
	default:
		return Entry{Role: transcript.RoleUser, Text: message.Prompt()}
	}
}

func (r Request) replyEntry(reply transcript.Message) Entry {
	entry := Entry{Role: transcript.RoleAssistant, Text: reply.Text()}
	own := r.wrote(reply)
	for _, block := range reply.Blocks {
		switch {
		case block.Type == transcript.BlockReasoning && own:
			entry.Reasoning = append(entry.Reasoning, block)
		case block.Call != nil:
			call := EntryCall{ID: r.callID(reply, block.Call.ID), Name: portableName(block.Call.Name), Arguments: portableArguments(block.Call.Arguments)}
			if own {
				call.Opaque = block.Opaque
			}
			entry.Calls = append(entry.Calls, call)
		}
	}
	return entry
}

func (r Request) wrote(reply transcript.Message) bool {
	return reply.Source != nil && *reply.Source == transcript.Source{Connection: r.Connection.ID, Kind: string(r.Connection.Kind), Model: r.Model}
}

// callID keeps a model's own ids, which its template or signatures may depend on.
func (r Request) callID(reply transcript.Message, id string) string {
	if r.wrote(reply) {
		return id
	}
	return portableID(reply.ID, id)
}

// portableID is nine letters and digits, the one form that every provider takes.
func portableID(message int64, call any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%v", message, call))
	return base32.StdEncoding.EncodeToString(sum[:])[:9]
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func portableName(name string) string {
	if name == "" {
		return "unnamed"
	}
	return notInName.ReplaceAllString(name[:min(len(name), 64)], "_")
}

// portableArguments wraps what is not a JSON object: servers parse old calls, and
// one that they cannot parse would fail every later request.
func portableArguments(arguments string) string {
	data := bytes.Trim([]byte(arguments), " \t\r\n")
	switch {
	case len(data) == 0:
		return "{}"
	case data[0] == '{' && api.CheckDepth(data) == nil && json.Valid(data):
		return arguments
	}
	quoted, _ := json.Marshal(shorten(arguments, 200))
	return `{"malformed_arguments":` + string(quoted) + "}"
}

// shorten cuts text to at most limit bytes, and marks the cut.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
