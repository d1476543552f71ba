package mcp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/transcript"
)

const (
	maxSchemaBytes = 16 << 10
	maxSchemaDepth = 12
	maxSchemaNodes = 1000
	maxNoteBytes   = 1000
	// maxReferredBytes bounds the work for a schema that refers to one large definition many times.
	maxReferredBytes = 4 * maxSchemaBytes
)

type object = map[string]any

var (
	types = []string{"string", "number", "integer", "boolean", "object", "array", "null"}
	// portableKey is the strictest rule that a provider has for a property's name.
	portableKey = lazy.Regexp(`^[\w.-]{1,64}$`)
)

// tidySchema rebuilds a server's schema from the keywords that every provider takes, since one that is refused would fail
// every request of the thread. What it drops only loosens the schema: the server checks the arguments itself.
func tidySchema(given any) (schema string, portable bool) {
	for depth := maxSchemaDepth; ; depth /= 2 {
		walk := &schemaWalk{root: given, portable: true}
		root := walk.tidy(given, depth)
		walk.flatten(root)
		if encoded := encode(root); len(encoded) <= maxSchemaBytes {
			return string(encoded), walk.portable
		} else if depth == 0 {
			return `{"properties":{},"type":"object"}`, true
		}
	}
}

type schemaWalk struct {
	root any
	// open holds the references that are being written out.
	open     []string
	nodes    int
	referred int
	portable bool
}

// flatten makes the root a plain object, with the properties of all its alternatives.
func (w *schemaWalk) flatten(root object) {
	properties := object{}
	for _, keyword := range []string{"anyOf", "allOf"} {
		branches, _ := root[keyword].([]object)
		for _, branch := range branches {
			w.flatten(branch)
			own, _ := branch["properties"].(object)
			maps.Copy(properties, own)
		}
	}
	own, _ := root["properties"].(object)
	maps.Copy(properties, own)
	maps.DeleteFunc(root, func(keyword string, _ any) bool { return keyword != "required" && keyword != "description" })
	root["type"], root["properties"] = "object", properties
}

func (w *schemaWalk) tidy(given any, depth int) object {
	node, _ := given.(object)
	tidy := object{}
	if w.nodes++; depth < 0 || w.nodes > maxSchemaNodes {
		return tidy
	}
	if ref, is := node["$ref"].(string); is && w.referred < maxReferredBytes && !slices.Contains(w.open, ref) {
		target := w.resolve(ref)
		w.open, w.referred = append(w.open, ref), w.referred+len(encode(target))
		tidy = w.tidy(target, depth)
		w.open = w.open[:len(w.open)-1]
	}
	copyPlain(tidy, node)
	if properties, is := node["properties"].(object); is {
		w.addProperties(tidy, properties, node["required"], depth)
	}
	switch more := node["additionalProperties"].(type) {
	case bool:
		tidy["additionalProperties"] = more
	case object:
		tidy["additionalProperties"] = w.tidy(more, depth-1)
	}
	// OpenAI refuses an array without items.
	if kinds := typesOf(node); slices.Contains(kinds, "array") || node["items"] != nil {
		tidy["items"] = w.tidy(node["items"], depth-1)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		var branches []object
		listed, _ := node[keyword].([]any)
		for _, branch := range listed {
			branches = append(branches, w.tidy(branch, depth-1))
		}
		if len(branches) > 0 {
			// Loosened branches may overlap, which oneOf forbids.
			tidy[strings.Replace(keyword, "one", "any", 1)] = branches
		}
	}
	return tidy
}

func (w *schemaWalk) addProperties(tidy, properties object, required any, depth int) {
	kept, needed := object{}, []string{}
	listed, _ := required.([]any)
	isListed := map[string]bool{}
	for _, each := range listed {
		if name, is := each.(string); is {
			isListed[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		kept[name] = w.tidy(properties[name], depth-1)
		w.portable = w.portable && portableKey().MatchString(name)
		// The third draft marked a property itself as required.
		if own, _ := properties[name].(object); own["required"] == true || isListed[name] {
			needed = append(needed, name)
		}
	}
	if tidy["properties"] = kept; len(needed) > 0 {
		tidy["required"] = needed
	}
}

// resolve follows a reference within the schema. Any other stands for any value.
func (w *schemaWalk) resolve(ref string) any {
	path, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	at := w.root
	for step := range strings.SplitSeq(path, "/") {
		parent, _ := at.(object)
		at = parent[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
	}
	return at
}

func typesOf(node object) []string {
	listed, is := node["type"].([]any)
	if !is {
		listed = []any{node["type"]}
	}
	var known []string
	for _, kind := range listed {
		if name, _ := kind.(string); slices.Contains(types, strings.ToLower(name)) {
			known = append(known, strings.ToLower(name))
		}
	}
	slices.Sort(known)
	return slices.Compact(known)
}

// copyPlain takes the keywords that hold no schema, where they have the right kind of value.
func copyPlain(tidy, node object) {
	if kinds := typesOf(node); len(kinds) == 1 {
		tidy["type"] = kinds[0]
	} else if len(kinds) > 1 {
		tidy["type"] = kinds
	}
	// A provider checks formats and patterns against its own dialect, so they are only told of.
	note, _ := node["description"].(string)
	note = transcript.Clip(note, maxNoteBytes)
	for _, keyword := range []string{"format", "pattern"} {
		if text, _ := node[keyword].(string); text != "" && len(text) < maxNoteBytes/5 {
			note += " (" + keyword + ": " + text + ")"
		}
	}
	if inherited, _ := tidy["description"].(string); note != "" || inherited != "" {
		tidy["description"] = cmp.Or(strings.TrimSpace(note), inherited)
	}
	if options, _ := node["enum"].([]any); len(options) > 0 {
		tidy["enum"] = options
	} else if only, is := node["const"]; is {
		tidy["enum"] = []any{only}
	}
	if value := node["default"]; value != nil {
		tidy["default"] = value
	}
	for _, keyword := range []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"} {
		if bound, is := node[keyword].(float64); is {
			tidy[keyword] = bound
		}
	}
	for _, keyword := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
		if count, is := node[keyword].(float64); is && count >= 0 && count < 1<<31 {
			tidy[keyword] = int(count)
		}
	}
}
