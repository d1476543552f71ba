package tools

import (
	"encoding/json"
	"slices"
	"testing"

	"bobbin/shared/transcript"
)

type schemaNode struct {
	Type       string
	Enum       []string
	Required   []string
	Properties map[string]schemaNode
	Items      *schemaNode
}

func wantWithin(t *testing.T, at string, small, full schemaNode) {
	t.Helper()
	missing := func(from []string) func(string) bool {
		return func(word string) bool { return !slices.Contains(from, word) }
	}
	if small.Type != full.Type || slices.ContainsFunc(small.Enum, missing(full.Enum)) || slices.ContainsFunc(full.Required, missing(small.Required)) {
		t.Fatalf("%s: %+v allows what %+v does not", at, small, full)
	}
	for name, property := range small.Properties {
		wantWithin(t, at+"."+name, property, full.Properties[name])
	}
	if small.Items != nil {
		wantWithin(t, at+"[]", *small.Items, *full.Items)
	}
}

func everyTool() (specs []transcript.ToolSpec) {
	for _, tool := range all {
		specs = append(specs, tool.Spec)
	}
	return specs
}

func TestDefinitionsAreSmall(t *testing.T) {
	for most, specs := range map[int][]transcript.ToolSpec{10_000: everyTool(), 5000: Compact(everyTool())} {
		var sent []any
		for _, spec := range specs {
			function := map[string]any{"name": spec.Name, "description": spec.Description, "parameters": json.RawMessage(spec.Schema)}
			sent = append(sent, map[string]any{"type": "function", "function": function})
		}
		encoded, err := json.Marshal(sent)
		if t.Logf("%d tools take %d characters.", len(specs), len(encoded)); err != nil || len(encoded) >= most {
			t.Errorf("want under %d; %v", most, err)
		}
	}
}

func TestCompactSchemasAllowOnlyWhatTheToolsTake(t *testing.T) {
	var names []string
	for _, spec := range Compact(everyTool()) {
		tool, _ := Find(spec.Name)
		var small, full schemaNode
		if json.Unmarshal([]byte(spec.Schema), &small) != nil || json.Unmarshal([]byte(tool.Spec.Schema), &full) != nil {
			t.Fatalf("a schema of %s is not JSON", spec.Name)
		}
		wantWithin(t, spec.Name, small, full)
		names = append(names, spec.Name)
	}
	if want := []string{"read", "write", "search", "bash", "preview", "page_open", "page_read", "page_act", "page_handover", "web_search"}; !slices.Equal(names, want) {
		t.Errorf("got the tools %v, want %v", names, want)
	}
}
