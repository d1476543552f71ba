// Package wires finds the wire format of each kind of connection.
package wires

import (
	"maps"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/anthropic"
	"bobbin/shared/internal/provider/chat"
	"bobbin/shared/internal/provider/gemini"
	"bobbin/shared/internal/provider/ollama"
	"bobbin/shared/internal/provider/responses"
)

var byKind = map[api.ConnectionKind]provider.Wire{
	api.KindAnthropic: anthropic.Wire{},
	api.KindGemini:    gemini.Wire{},
	api.KindResponses: responses.Wire{},
	api.KindChat:      chat.Wire{},
	api.KindOllama:    ollama.Wire{},
}

// For returns a kind's wire format.
func For(kind api.ConnectionKind) (provider.Wire, error) {
	if wire, known := byKind[kind]; known {
		return wire, nil
	}
	var names []string
	for _, known := range Kinds() {
		names = append(names, string(known))
	}
	return nil, api.Errorf(api.Invalid, "There is no connection kind %.80q. The kinds are %s.", kind, strings.Join(names, ", "))
}

// Kinds lists the kinds in alphabetical order.
func Kinds() []api.ConnectionKind { return slices.Sorted(maps.Keys(byKind)) }
