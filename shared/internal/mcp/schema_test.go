package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/tools"
)

func TestMain(m *testing.M) {
	filestest.SeedProperties()
	os.Exit(m.Run())
}

func tidied(t *testing.T, given string) string {
	t.Helper()
	var value any
	if err := json.Unmarshal([]byte(given), &value); err != nil {
		t.Fatal(err)
	}
	schema, _ := tidySchema(value)
	return schema
}

func TestSchemasKeepWhatAModelNeeds(t *testing.T) {
	t.Parallel()
	for given, properties := range map[string]string{
		`{"anyOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"b":{"const":1}}}]}`:                       `{"a":{"type":"string"},"b":{"enum":[1]}}`,
		`{"properties":{"a":{"$ref":"#/$defs/x","description":"Mine"}},"$defs":{"x":{"type":"INTEGER"}}}`:           `{"a":{"description":"Mine","type":"integer"}}`,
		`{"properties":{"a":{"$ref":"https://example.org/x"},"b":{"type":"array"}}}`:                                `{"a":{},"b":{"items":{},"type":"array"}}`,
		`{"properties":{"a":{"type":"string","format":"uri","minimum":"1","maxLength":9}}}`:                         `{"a":{"description":"(format: uri)","maxLength":9,"type":"string"}}`,
		`{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"properties":{"next":{"$ref":"#/$defs/n"}}}}}`:      `{"a":{"properties":{"next":{}}}}`,
		`{"properties":{"a":{"oneOf":[{"type":"null"},{"type":["string","text"]}]}},"required":["not a property"]}`: `{"a":{"anyOf":[{"type":"null"},{"type":"string"}]}}`,
	} {
		if got, want := tidied(t, given), `{"properties":`+properties+`,"type":"object"}`; got != want {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
}

func TestReferencesThatMultiplyAreCut(t *testing.T) {
	t.Parallel()
	var levels []string
	for level := range 60 {
		levels = append(levels, fmt.Sprintf(`"%d":{"anyOf":[{"$ref":"#/$defs/%[2]d"},{"$ref":"#/$defs/%[2]d"},{"$ref":"#/$defs/%[2]d"}]}`, level, level+1))
	}
	schema := tidied(t, `{"properties":{"a":{"$ref":"#/$defs/0"},"b":{"type":"string"}},"$defs":{`+strings.Join(levels, ",")+`}}`)
	if len(schema) > maxSchemaBytes || !strings.Contains(schema, `"b":`) {
		t.Errorf("it gives %d bytes: %.200s", len(schema), schema)
	}
}

func TestALargeDefinitionIsNotWrittenOutAgainAndAgain(t *testing.T) {
	t.Parallel()
	properties := object{}
	for number := range 400 {
		properties[fmt.Sprint(number)] = object{"$ref": "#/$defs/large"}
	}
	const size = 100_000
	given := object{"properties": properties, "$defs": object{"large": object{"enum": []any{strings.Repeat("x", size)}}}}
	if written := len(encode((&schemaWalk{root: given}).tidy(given, maxSchemaDepth))); written > 2*size {
		t.Errorf("a schema of about %d bytes grows to %d", size, written)
	}
}

func anyJSON(t *rapid.T, depth int) any {
	keywords := rapid.SampledFrom(strings.Fields("type properties required items anyOf oneOf allOf $ref enum const default additionalProperties description minLength a"))
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case depth == 0 || kind == 0:
		return rapid.SampledFrom([]any{nil, true, -1.5, "", "object", "array", "a", "#", "#/properties", "#/properties/a"}).Draw(t, "leaf")
	case kind == 1:
		return []any{anyJSON(t, depth-1), anyJSON(t, depth-1)}
	}
	fields := object{}
	for _, keyword := range rapid.SliceOfN(keywords, 0, 5).Draw(t, "keywords") {
		fields[keyword] = anyJSON(t, depth-1)
	}
	return fields
}

func TestAnyToolCanBeOffered(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		servers := &Servers{}
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "a_b", "a b", "é", "ü", strings.Repeat("long", 16)}), 1, 4, rapid.ID).Draw(t, "servers") {
			added := newServer(record{})
			added.Name = name
			for _, tool := range rapid.SliceOfNDistinct(rapid.StringMatching(`(b|c|[_./é]|x{40}){1,4}`), 1, 5, rapid.ID).Draw(t, "tools") {
				added.Tools = append(added.Tools, readTool(object{"name": tool, "inputSchema": anyJSON(t, 4)}))
			}
			servers.servers = append(servers.servers, added)
		}
		servers.index()
		taken := map[string]bool{}
		for _, each := range servers.Usable(false) {
			// Declare holds a tool to what every provider takes, and keeps the prefix for these.
			if _, err := tools.Declare("x"+each.Alias[1:], "", json.RawMessage(each.Schema), nil); err != nil || taken[each.Alias] {
				t.Fatalf("%q with %s: %v", each.Alias, each.Schema, err)
			}
			taken[each.Alias] = true
		}
	})
}
