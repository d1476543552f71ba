package wires_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

func errorOf(message string) string { return fmt.Sprintf(`{"error":{"message":%q}}`, message) }

func TestEachFailureNamesItsCause(t *testing.T) {
	const page = "\n<!doctype html><title>Shop &amp; more</title>"
	for name, test := range map[string]struct {
		kind   api.ConnectionKind
		status int
		body   string
		want   transcript.FailureKind
		// says lists parts of the message, with | between them.
		says string
	}{
		"wrong key":           {chat, 401, errorOf("Bad token"), "key", "API key|HTTP 401|Bad token|Save a valid key"},
		"forbidden":           {chat, 403, `{"detail":"Not allowed"}`, "key", "does not allow|Not allowed"},
		"wrong key as 400":    {chat, 400, `[{"error":{"code":400,"message":"API key not valid."}}]`, "key", "“API key not valid.”"},
		"origin":              {ollama, 403, "", "rejected", "OLLAMA_ORIGINS"},
		"no credit":           {chat, 402, errorOf("Top up"), "rejected", "out of credit|Top up"},
		"quota as 429":        {chat, 429, `{"error":{"message":"See billing","code":"insufficient_quota"}}`, "rejected", "quota|See billing"},
		"not found":           {chat, 404, "404 page not found", "rejected", "no model API at " + origin + "/v1|URL"},
		"page as 200":         {chat, 200, page, "rejected", "web page|Shop & more|URL"},
		"page as 401":         {ollama, 401, page, "rejected", "web page|URL"},
		"page as 501":         {chat, 501, page, "rejected", "web page|URL"},
		"gateway page":        {chat, 502, page, "refused", "web page|HTTP 502|URL"},
		"redirect":            {chat, 308, "", "rejected", "redirect|https"},
		"no browsers":         {anthropic, 401, errorOf("CORS requests are not allowed for this Organization because of its settings."), "rejected", "from a browser|companion"},
		"low balance":         {anthropic, 400, errorOf("Your credit balance is too low to access the Anthropic API."), "rejected", "out of credit"},
		"overload as 200":     {anthropic, 200, events(`{"type":"message_start"}`, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), "refused", "Overloaded"},
		"another's thinking":  {anthropic, 400, errorOf("messages.1.content.0: Invalid `signature` in `thinking` block"), "rejected", "reasoning that is stored|new connection"},
		"no room to reply":    {anthropic, 400, errorOf("input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000"), "overflow", "too large"},
		"quota as 200":        {responses, 200, events(`{"type":"response.created"}`, `{"type":"error","error":{"type":"insufficient_quota","message":"See billing"}}`), "rejected", "out of credit|See billing"},
		"chat to responses":   {responses, 200, samples[chat], "rejected", "kind"},
		"responses to chat":   {chat, 200, samples[responses], "rejected", "kind"},
		"only in responses":   {chat, 400, errorOf("Function tools with reasoning_effort are not supported for gpt-5.4 in /v1/chat/completions. Please use /v1/responses instead."), "rejected", "kind to responses"},
		"blocked prompt":      {gemini, 200, events(`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`), "rejected", "declined to answer|PROHIBITED_CONTENT|word it differently"},
		"quota for the day":   {gemini, 429, `{"error":{"message":"See plan","details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProject"}]},{"retryDelay":"9s"}]}}`, "rejected", "quota|See plan"},
		"foreign JSON":        {ollama, 200, `{"status":"ok"}`, "rejected", "not a model's reply|URL"},
		"indented JSON":       {ollama, 200, "{\n  \"status\": \"ok\"\n}", "rejected", "not a model's reply"},
		"plain text":          {chat, 200, "Ollama is running", "rejected", "Ollama is running|kind"},
		"text like a field":   {chat, 200, "it works\n", "rejected", "it works|URL"},
		"the other format":    {ollama, 200, samples[chat], "rejected", "kind"},
		"unknown model":       {chat, 404, errorOf("The model `tiny` does not exist"), "rejected", `does not have the model "tiny"|list`},
		"model not pulled":    {ollama, 404, `{"error":"model 'tiny' not found"}`, "rejected", "ollama pull"},
		"no tools":            {ollama, 400, `{"error":"library/tiny does not support tools"}`, "rejected", "cannot use tools|Choose a model"},
		"no tools as 404":     {chat, 404, errorOf("No endpoints found that support tool use."), "rejected", "cannot use tools"},
		"no tools as 500":     {chat, 500, errorOf("tools param requires --jinja flag"), "rejected", "cannot use tools|--jinja"},
		"rate limit":          {chat, 429, errorOf("Input token count exceeds the limit per minute"), "refused", "rate of requests|per minute"},
		"rate limit as 200":   {chat, 200, events(`{"error":{"code":429,"message":"Slow down"}}`), "refused", "Slow down"},
		"upstream words":      {chat, 502, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"Overloaded\"}}"}}}`, "refused", "Provider returned error: Overloaded"},
		"timeout":             {chat, 408, "", "refused", "HTTP 408|later"},
		"lasting 500":         {chat, 500, errorOf("Failed to parse tool call arguments as JSON"), "rejected", "Failed to parse"},
		"no memory":           {ollama, 500, `{"error":"model requires more system memory (9 GiB) than is available"}`, "rejected", "9 GiB"},
		"bad request":         {chat, 400, errorOf("Unknown\nfield"), "rejected", "rejected the request|Unknown field"},
		"body too large":      {chat, 413, page, "overflow", "too large"},
		"Ollama's overflow":   {ollama, 400, `{"error":"the input length exceeds the context length"}`, "overflow", "context window"},
		"overflow in stream":  {chat, 200, events(errorOf("Your input exceeds the context window")), "overflow", "context window"},
		"long-winded refusal": {chat, 400, errorOf(strings.Repeat("é", 20_000)), "rejected", "é…”"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := decode(t, test.kind, respond(test.status, strings.NewReader(test.body)))
			equal(t, "outcome", reply.Outcome, transcript.OutcomeError)
			equal(t, "kind", reply.Failure.Kind, test.want)
			contains(t, reply.Failure.Message, append(strings.Split(test.says, "|"), origin)...)
			if len(reply.Failure.Message) > 1000 {
				t.Errorf("the message has %d bytes", len(reply.Failure.Message))
			}
		})
	}
}

func TestRefusedFeaturesAsServersWordThem(t *testing.T) {
	for feature, wordings := range map[transcript.Feature][]string{
		transcript.FeatureStreaming: {
			"Cannot use tools with stream", "tools are not supported in streaming mode", "Streaming is not supported with function calling",
			"Unsupported value: 'stream' does not support true with this model.", "Your organization must be verified to stream this model.",
		},
		transcript.FeatureVision: {
			"image input is not supported - hint: if this is unexpected, you may need to provide the mmproj", "No endpoints found that support image input",
			"messages[1]: unknown variant `image_url`, expected `text`", "messages[1].content must be a string", "Model does not support images.",
			"Image inputs are not supported by this model.", "tiny is not a multimodal model",
		},
		transcript.FeatureReasoning: {
			`"tiny" does not support thinking`, "Unsupported parameter: 'reasoning.effort' is not supported with this model.", "`reasoning_effort` is not supported with this model",
			"Model tiny does not support parameter reasoningEffort.", "adaptive thinking is not supported on this model", "Your organization must be verified to generate reasoning summaries.",
		},
		transcript.FeatureTools: {"`tool calling` is not supported with this model", `"auto" tool choice requires --enable-auto-tool-choice`},
		"": {
			"You uploaded an unsupported image.", "image exceeds 5 MB maximum", "tools.0.name: String should match pattern", "upstream does not support this region",
			"Unsupported value: 'reasoning_effort' does not support 'low' with this model.", "The stream was cut",
		},
	} {
		for _, words := range wordings {
			request := requestOf(chat, withImages(said(1, "Look."), png))
			request.Effort = api.EffortLow
			equal(t, words, decodeFor(t, request, respond(400, strings.NewReader(errorOf(words)))).Failure.Lacks, feature)
			request.Traits.Lacks = []transcript.Feature{feature}
			if again := decodeFor(t, request, respond(400, strings.NewReader(errorOf(words)))).Failure.Lacks; again == feature && feature != "" {
				t.Errorf("%q is blamed on what the request did not use", words)
			}
		}
	}
}

func TestOverflowNamesItsSizes(t *testing.T) {
	for _, words := range []string{
		"This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
		"This endpoint's maximum context length is 8192 tokens. However, you requested about 9000 tokens (8000 of text input).",
		"prompt is too long: 9000 tokens > 8192 maximum",
		"This model's maximum prompt length is 8,192 but the request contains 9,000 tokens.",
		"The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
	} {
		failure := decode(t, chat, respond(400, strings.NewReader(errorOf(words)))).Failure
		failure.Message = ""
		equal(t, words, *failure, transcript.Failure{Kind: transcript.FailureOverflow, Tokens: 9000, Window: 8192})
	}
}

func TestServersAdviceOnRetrying(t *testing.T) {
	for _, test := range []struct {
		status int
		header []string
		kind   transcript.FailureKind
		wait   int64
	}{
		{429, nil, "refused", 0},
		{429, []string{"retry-after", " 1.5"}, "refused", 1500},
		{429, []string{"retry-after", "9", "retry-after-ms", "250"}, "refused", 250},
		{503, []string{"retry-after", "Sun, 01 Mar 2026 12:00:30 GMT"}, "refused", 30_000},
		{503, []string{"retry-after", "Sun, 01 Mar 2026 11:00:00 GMT"}, "refused", 0},
		{503, []string{"retry-after", "NaN"}, "refused", 0},
		{503, []string{"retry-after", "1e300"}, "refused", 604_800_000},
		{429, []string{"x-should-retry", "false"}, "rejected", 0},
		{400, []string{"x-should-retry", "true"}, "refused", 0},
		{402, []string{"retry-after", "2"}, "refused", 2000},
	} {
		failure := decode(t, chat, respond(test.status, strings.NewReader("{}"), test.header...)).Failure
		if failure.Kind != test.kind || failure.RetryAfter != test.wait {
			t.Errorf("%+v gave %+v", test, failure)
		}
	}
}

func TestUnansweredIsKnownOnlyWhenNothingWasSent(t *testing.T) {
	connection := requestOf(ollama).Connection
	unsent := provider.Unanswered(connection, fmt.Errorf("%w: connection refused", port.ErrNotSent))
	equal(t, "outcome", unsent.Outcome, transcript.OutcomeError)
	contains(t, unsent.Failure.Message, origin, "connection refused", "Start Ollama")

	dropped := provider.Unanswered(connection, errors.New("connection reset"))
	equal(t, "outcome", dropped.Outcome, transcript.OutcomeUnknown)
	contains(t, dropped.Failure.Message, origin, "connection reset", "may have received")
}
