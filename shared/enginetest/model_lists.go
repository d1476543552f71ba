package enginetest

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// pageSize is the most models on a page, whatever a client asks for.
const pageSize = 100

// about answers the requests that are about models, and not to one.
func (m *Model) about(ctx context.Context, route string, query url.Values, request Request) port.HTTPResponse {
	var answer func() port.HTTPResponse
	found := func(document object) port.HTTPResponse { return wholeResponse(200, nil, toJSON(document)) }
	describe := func(name string, entry func(string, api.Traits) object) func() port.HTTPResponse {
		return func() port.HTTPResponse {
			if refused := m.checkName(request.Kind, name); refused != nil {
				return refused.response(request.Kind, nil)
			}
			return found(entry(name, m.Traits[name]))
		}
	}
	list := func(kind api.ConnectionKind) {
		request.Kind, answer = kind, func() port.HTTPResponse { return found(m.list(kind, query)) }
	}
	var named struct{ Model string }
	_ = json.Unmarshal(request.Body, &named) // A GET has no body.
	anthropic := request.Header["anthropic-version"] != ""
	switch {
	case route == "GET /v1/models" && anthropic:
		list(api.KindAnthropic)
	case route == "GET /v1/models":
		list(api.KindChat)
	case route == "GET /v1beta/models":
		list(api.KindGemini)
	case route == "GET /api/tags":
		list(api.KindOllama)
	case strings.HasPrefix(route, "GET /v1/models/") && anthropic:
		request.Kind, answer = api.KindAnthropic, describe(strings.TrimPrefix(route, "GET /v1/models/"), anthropicEntry)
	case strings.HasPrefix(route, "GET /v1beta/models/"):
		request.Kind, answer = api.KindGemini, describe(strings.TrimPrefix(route, "GET /v1beta/models/"), geminiEntry)
	case route == "POST /api/show":
		request.Kind, answer = api.KindOllama, describe(named.Model, ollamaDescription)
	case route == "POST /api/pull":
		request.Kind, answer = api.KindOllama, func() port.HTTPResponse { return m.pull(ctx, named.Model) }
	default:
		return wholeResponse(404, map[string]string{"content-type": "text/plain"}, "404 page not found")
	}
	if refused := m.checkCaller(request, strings.HasPrefix(route, "POST")); refused != nil {
		return refused.response(request.Kind, nil)
	}
	return answer()
}

func (m *Model) names() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Models == nil {
		return append([]string{ModelName}, m.pulled...)
	}
	return slices.Concat(m.Models, m.pulled)
}

func (m *Model) list(kind api.ConnectionKind, query url.Values) object {
	names := m.names()
	entries := func(names []string, entry func(string, api.Traits) object) []object {
		written := []object{}
		for _, name := range names {
			written = append(written, entry(name, m.Traits[name]))
		}
		return written
	}
	// page gives the names after the cursor, and the last of them if more follow.
	page := func(cursor, size string, usual int) ([]string, string) {
		rest := names[slices.Index(names, query.Get(cursor))+1:]
		asked, _ := strconv.Atoi(query.Get(size))
		if count := min(cmp.Or(max(asked, 0), usual), pageSize); count < len(rest) {
			return rest[:count], rest[count-1]
		}
		return rest, ""
	}
	switch kind {
	case api.KindAnthropic:
		names, last := page("after_id", "limit", 20)
		return object{"data": entries(names, anthropicEntry), "has_more": last != "", "last_id": last}
	case api.KindGemini:
		names, last := page("pageToken", "pageSize", 50)
		return object{"models": entries(names, geminiEntry), "nextPageToken": last}
	case api.KindOllama:
		return object{"models": entries(names, func(name string, _ api.Traits) object { return object{"name": name, "model": name} })}
	default:
		return object{"object": "list", "data": entries(names, openRouterEntry)}
	}
}

// unlessLacking lists the words for the features that a model is not said to lack.
func unlessLacking(traits api.Traits, words map[transcript.Feature]string, always string) []string {
	list := []string{always}
	for feature, word := range words {
		if !traits.Cannot(feature) {
			list = append(list, word)
		}
	}
	slices.Sort(list)
	return list
}

func saysFeatures(traits api.Traits) bool { return len(traits.Has)+len(traits.Lacks) > 0 }

func openRouterEntry(name string, traits api.Traits) object {
	entry := object{
		"id": name, "object": "model", "context_length": traits.ContextTokens,
		"top_provider": object{"max_completion_tokens": traits.OutputTokens}, "reasoning": object{"supported_efforts": traits.Efforts},
	}
	if saysFeatures(traits) {
		entry["supported_parameters"] = unlessLacking(traits, map[transcript.Feature]string{transcript.FeatureTools: "tools", transcript.FeatureReasoning: "reasoning"}, "max_tokens")
		entry["architecture"] = object{"input_modalities": unlessLacking(traits, map[transcript.Feature]string{transcript.FeatureVision: "image"}, "text")}
	}
	if price := traits.Price; price != nil {
		pricing := object{}
		for field, rate := range map[string]*float64{"prompt": &price.Input, "completion": &price.Output, "input_cache_read": price.CacheRead, "input_cache_write": price.CacheWrite} {
			if rate != nil {
				pricing[field] = strconv.FormatFloat(*rate/1e6, 'f', -1, 64)
			}
		}
		entry["pricing"] = pricing
	}
	return entry
}

func anthropicEntry(name string, traits api.Traits) object {
	entry := object{"type": "model", "id": name, "max_input_tokens": traits.ContextTokens, "max_tokens": traits.OutputTokens, "capabilities": nil}
	if !saysFeatures(traits) {
		return entry
	}
	support := func(supported bool) object { return object{"supported": supported} }
	thinking, effort := support(!traits.Cannot(transcript.FeatureReasoning)), support(len(traits.Efforts) > 0)
	thinking["types"] = object{"adaptive": support(len(traits.Efforts) > 0)}
	for _, level := range []string{"low", "medium", "high", "max"} {
		effort[level] = support(slices.Contains(traits.Efforts, level))
	}
	entry["capabilities"] = object{"image_input": support(!traits.Cannot(transcript.FeatureVision)), "thinking": thinking, "effort": effort}
	return entry
}

func geminiEntry(name string, traits api.Traits) object {
	entry := object{"name": "models/" + name, "inputTokenLimit": traits.ContextTokens, "outputTokenLimit": traits.OutputTokens, "supportedGenerationMethods": []string{"generateContent"}}
	if saysFeatures(traits) {
		entry["thinking"] = !traits.Cannot(transcript.FeatureReasoning)
	}
	return entry
}

func ollamaDescription(_ string, traits api.Traits) object {
	shown := object{
		"details":    object{"family": "llama"},
		"model_info": object{"general.architecture": "llama", "llama.context_length": cmp.Or(traits.MostTokens, traits.ContextTokens)},
	}
	if saysFeatures(traits) {
		words := map[transcript.Feature]string{transcript.FeatureTools: "tools", transcript.FeatureVision: "vision", transcript.FeatureReasoning: "thinking"}
		shown["capabilities"] = unlessLacking(traits, words, "completion")
	}
	return shown
}
