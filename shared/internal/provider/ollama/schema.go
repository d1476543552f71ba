package ollama

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"bobbin/shared/internal/strictjson"
)

// maxInlined ends the expansion of a schema that refers to itself.
const maxInlined = 32

// withoutRefs writes out the targets of $ref, a keyword that Ollama drops.
func withoutRefs(schema json.RawMessage) json.RawMessage {
	var root map[string]any
	if !bytes.Contains(schema, []byte(`"$ref"`)) || json.Unmarshal(schema, &root) != nil {
		return schema
	}
	bare := maps.Clone(root)
	delete(bare, "$defs")
	delete(bare, "definitions")
	// What was just decoded can be encoded.
	inlined, _ := strictjson.Marshal((&inliner{root: root}).inline(bare))
	return inlined
}

type inliner struct {
	root    map[string]any
	inlined int
}

func (in *inliner) inline(node any) any {
	switch node := node.(type) {
	case []any:
		items := slices.Clone(node)
		for at, item := range items {
			items[at] = in.inline(item)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		if ref, isRef := node["$ref"].(string); isRef && in.inlined < maxInlined {
			in.inlined++
			fields, _ = in.inline(in.target(ref)).(map[string]any)
		}
		// In a fixed order, so that the limit always falls at the same place.
		for _, name := range slices.Sorted(maps.Keys(node)) {
			if name != "$ref" {
				fields[name] = in.inline(node[name])
			}
		}
		return fields
	}
	return node
}

// target is what a reference such as #/$defs/step names, or nil.
func (in *inliner) target(ref string) map[string]any {
	node := in.root
	for name := range strings.SplitSeq(strings.TrimPrefix(ref, "#/"), "/") {
		node, _ = node[name].(map[string]any)
	}
	return node
}
