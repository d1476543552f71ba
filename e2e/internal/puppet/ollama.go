package puppet

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const modelfile = `FROM ./puppet.gguf
PARAMETER num_thread 1
PARAMETER temperature 0
TEMPLATE """{{- if .Tools }}<|im_start|>system
<tools>
{{ range .Tools }}{{ . }}
{{ end }}</tools><|im_end|>
{{ end }}
{{- range .Messages }}
{{- if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response><|im_end|>
{{ else }}<|im_start|>{{ .Role }}
{{ .Content }}
{{- if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
"""
`

// StartOllama runs the program that BOBBIN_OLLAMA or PATH names until the test ends.
// Without one it skips the test, or under CI fails it.
func StartOllama(t *testing.T) *Server {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("BOBBIN_OLLAMA"), "ollama"))
	if err != nil && os.Getenv("CI") != "true" && os.Getenv("BOBBIN_OLLAMA") == "" {
		t.Skip("Ollama is not installed. Put it on PATH, or name it in BOBBIN_OLLAMA.")
	}
	must(t, err)
	server := newServer(t, `\| 400 \|.*POST +"/api/chat"`)
	command := func(address string, arguments ...string) *exec.Cmd {
		return server.command(t, []string{"OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1"}, program, arguments...)
	}
	server.start(t, command("127.0.0.1:0", "serve"), `Listening on (127\.0\.0\.1:\d+)`)
	must(t, os.WriteFile(filepath.Join(server.home, "Modelfile"), []byte(modelfile), 0o600))
	if output, err := command(server.URL, "create", Model).CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, output)
	}
	return server
}
