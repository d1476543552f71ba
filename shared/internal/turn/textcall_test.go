package turn

import (
	"strings"
	"testing"

	"bobbin/shared/transcript"
)

func TestCallsWrittenAsTextAreToldFromProse(t *testing.T) {
	tools := []transcript.ToolSpec{{Name: "write"}, {Name: "page_read"}}
	for text, want := range map[string]bool{
		`{"name": "write", "arguments": {"path": "a"}}`:                                               true,
		"I will look.\n```json\n{\"name\":\"page_read\",\"parameters\":{}}\n```":                      true,
		`<tool_call>{"name": "write", "arguments": {"content": "` + strings.Repeat("x", 9000) + `"}}`: true,
		`{"type": "function", "function": {"name": "write", "arguments": "{}"}}`:                      true,
		"<function=page_read>\n</function>":                                                           true,
		`[TOOL_CALLS]write{"path": "a"}`:                                                              true,
		`write(path="a.txt", content="Hi")`:                                                           true,
		`I used write(path="a.txt") to save it.`:                                                      false,
		`{"name": "get_weather", "arguments": {}}`:                                                    false,
		`The file holds {"name": "write", "arguments": 3}, as you asked.`:                             false,
		"```json\n{\"name\": \"write\", \"price\": 3}\n```":                                           false,
	} {
		if got := isCallAsText(text, tools); got != want {
			t.Errorf("%.80q: got %v", text, got)
		}
	}
}
