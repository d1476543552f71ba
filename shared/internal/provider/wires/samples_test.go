package wires_test

import "bobbin/shared/api"

// samples hold the same reply in each format. They are written out, so that they owe nothing to the scripted model.
var samples = map[api.ConnectionKind]string{
	chat: ": keep-alive\n\n" + events(
		deltaOf(`"role":"assistant","content":null,"reasoning_content":"Hm…","reasoning":"Hm…"`),
		deltaOf(`"content":"Wörld "`),
		deltaOf(`"content":"🧵"`),
		deltaOf(`"tool_calls":[{"index":1,"id":"a","function":{"name":"read","arguments":"{\"path\""}},{"index":2,"id":"b","function":{"name":"search","arguments":"{"}}]`),
		deltaOf(`"tool_calls":[{"index":2,"function":{"name":"","arguments":"}"}},{"index":1,"id":"","function":{"arguments":":\"é\"}"}}]`),
		finishOf("tool_calls"),
		`{"choices":[],"usage":{"prompt_tokens":12,"completion_tokens":7,"total_tokens":19}}`,
		"[DONE]"),
	ollama: `{"message":{"content":"","thinking":"Hm…"},"done":false}
{"message":{"content":"Wörld 🧵"},"done":false}
{"message":{"tool_calls":[{"id":"a","function":{"name":"read","arguments":{"path":"é"}}},{"id":"b","function":{"name":"search","arguments":{}}}]},"done":false}
{"message":{"content":""},"done":true,"done_reason":"stop","prompt_eval_count":12,"eval_count":7}
`,
	anthropic: events(
		`{"type":"message_start","message":{"usage":{"input_tokens":12,"output_tokens":1}}}  `,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hm…"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"SIGNED"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"redacted_thinking","data":"SEALED"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"text","text":"Wörld 🧵"}}`,
		`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"a","name":"read","input":{}}}`,
		`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{\"path\":\"é\"}"}}`,
		`{"type":"a_later_kind_of_event"}`,
		`{"type":"content_block_start","index":4,"content_block":{"type":"thinking","thinking":"","signature":"BARE"}}`,
		`{"type":"content_block_start","index":5,"content_block":{"type":"tool_use","id":"b","name":"search","input":{}}}`,
		`{"type":"content_block_stop","index":5}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":7}}`,
		`{"type":"message_stop"}`),
	responses: events(
		`{"type":"response.output_item.added","item":{"type":"reasoning","id":"rs_1","encrypted_content":"SHORT"}}`,
		`{"type":"response.reasoning_summary_text.delta","delta":"Hm…"}`,
		`{"type":"response.output_text.delta","delta":"Wörld 🧵"}`,
		`{"type":"response.completed","response":{"usage":{"input_tokens":12,"output_tokens":7},"output":[`+
			`{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"Hm…"}],"encrypted_content":"SEALED"},`+
			`{"type":"message","id":"msg_1","phase":"commentary","content":[{"type":"output_text","text":"Wörld 🧵"}]},`+
			`{"type":"function_call","id":"fc_1","call_id":"a","name":"read","arguments":"{\"path\":\"é\"}"},`+
			`{"type":"function_call","id":"fc_2","call_id":"b","name":"search","arguments":"{}"}]}}`),
	gemini: events(
		`{"candidates":[{"content":{"parts":[{"text":"Hm…","thought":true},{"text":"Wörld "}]}}],"usageMetadata":{"promptTokenCount":12}}`,
		`{"candidates":[{"content":{"parts":[{"text":"🧵"},{"functionCall":{"id":"a","name":"read","args":{"path":"é"}},"thoughtSignature":"SIGNED"}]}}]}`,
		`{"candidates":[{"content":{"parts":[{"functionCall":{"id":"b","name":"search"}},{"text":"","thoughtSignature":"BARE"}]},"finishReason":"STOP"}],`+
			`"usageMetadata":{"promptTokenCount":12,"candidatesTokenCount":7}}`),
}

// openRouterStream has reasoning in fragments, and a signature on its call.
var openRouterStream = chatStream(
	`"reasoning":"Let me ","reasoning_details":[{"type":"reasoning.text","text":"Let me ","format":"f","index":0}]`,
	`"reasoning":"think.","reasoning_details":[{"type":"reasoning.text","text":"think.","format":"f","index":0}]`,
	`"reasoning_details":[{"type":"reasoning.text","signature":"SIGNED","index":0},{"type":"reasoning.encrypted","index":1},{"type":"reasoning.encrypted","data":"SEALED","index":2}]`,
	`"tool_calls":[{"id":"functions.read:0","function":{"name":"read","arguments":"{}"},"extra_content":{"google":{"thought_signature":"BARE"}}}]`)

// mistralStream has its reasoning in the content.
var mistralStream = chatStream(
	`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]}]`,
	`"content":[{"type":"thinking","thinking":[{"type":"text","text":"…"}]},{"type":"text","text":"Wörld"}]`,
	`"content":" 🧵"`)
