package puppet

import (
	"os"
	"strconv"
	"testing"
)

// LlamaWindow is the context size that llama.cpp is started with.
const LlamaWindow = 8192

const jinjaTemplate = `{%- if tools %}<|im_start|>system
<tools>
{% for tool in tools %}{{ tool | tojson }}
{% endfor %}</tools><|im_end|>
{% endif %}
{%- for message in messages %}
{%- if message.role == 'tool' %}<|im_start|>user
<tool_response>
{{ message.content }}
</tool_response><|im_end|>
{% else %}<|im_start|>{{ message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endif %}
{%- endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}`

// StartLlama runs the llama-server that BOBBIN_LLAMA_SERVER names until the test ends. Without one it skips the test.
func StartLlama(t *testing.T) *Server {
	t.Helper()
	program := os.Getenv("BOBBIN_LLAMA_SERVER")
	if program == "" {
		t.Skip("Set BOBBIN_LLAMA_SERVER to the path of llama.cpp's llama-server.")
	}
	server := newServer(t, `send_error:.*exceeds the available context size`)
	server.start(t, server.command(t, nil, program,
		"--model", modelFile, "--alias", Model, "--jinja", "--chat-template", jinjaTemplate, "--temp", "0", "--offline",
		"--host", "127.0.0.1", "--port", "0", "--ctx-size", strconv.Itoa(LlamaWindow), "--parallel", "1", "--threads", "1",
	), `server is listening on http://(127\.0\.0\.1:\d+)`)
	return server
}
