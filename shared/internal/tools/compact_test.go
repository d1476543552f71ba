package tools

import (
	"encoding/json"
	"slices"
	"testing"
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

func TestCompactSchemasAllowOnlyWhatTheToolsTake(t *testing.T) {
	var names []string
	for _, spec := range Compact(Offered([]string{"page_open", "page_read", "page_act"})) {
		tool, _ := Find(spec.Name)
		var small, full schemaNode
		if json.Unmarshal([]byte(spec.Schema), &small) != nil || json.Unmarshal([]byte(tool.Spec.Schema), &full) != nil {
			t.Fatalf("a schema of %s is not JSON", spec.Name)
		}
		wantWithin(t, spec.Name, small, full)
		names = append(names, spec.Name)
	}
	if want := []string{"read", "write", "search", "page_open", "page_read", "page_act"}; !slices.Equal(names, want) {
		t.Errorf("got the tools %v, want %v", names, want)
	}
}
