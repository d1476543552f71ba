package provider

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// Tool is a tool as every format declares it, under its own name for the schema.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// FunctionTool is a tool as the formats that follow OpenAI's Chat Completions declare it.
type FunctionTool struct {
	Type     string `json:"type"`
	Function Tool   `json:"function"`
}

// AsFunction declares the tool.
func (t Tool) AsFunction() FunctionTool { return FunctionTool{"function", t} }

func (r Request) offersTools() bool {
	return len(r.Setup.Tools) > 0 && !r.Traits.Cannot(transcript.FeatureTools)
}

// DeclareTools gives what declare makes of each tool that the model is offered.
func DeclareTools[T any](request Request, declare func(Tool) T) ([]T, error) {
	if !request.offersTools() {
		return nil, nil
	}
	var declared []T
	for _, spec := range request.Setup.Tools {
		schema, err := plainRoot([]byte(spec.Schema))
		if err != nil {
			return nil, fmt.Errorf("the schema of the tool %s: %w", spec.Name, err)
		}
		declared = append(declared, declare(Tool{spec.Name, spec.Description, schema}))
	}
	return declared, nil
}

type objectSchema struct {
	Type                any
	Properties          map[string]json.RawMessage
	AnyOf, OneOf, AllOf []objectSchema
}

// plainRoot makes a schema's root a plain object with the properties of all its alternatives.
// Anthropic and OpenAI refuse any other, and with it the whole request.
func plainRoot(schema []byte) (json.RawMessage, error) {
	var root objectSchema
	if err := Unmarshal(schema, &root); err != nil {
		return nil, err
	}
	if root.Type == "object" && root.AnyOf == nil && root.OneOf == nil && root.AllOf == nil {
		return schema, nil
	}
	fields, properties := map[string]any{}, map[string]json.RawMessage{}
	if err := Unmarshal(schema, &fields); err != nil || fields == nil {
		return nil, fmt.Errorf("it is not an object: %.40s", schema)
	}
	for _, branch := range slices.Backward(slices.Concat([]objectSchema{root}, root.AllOf, root.AnyOf, root.OneOf)) {
		maps.Copy(properties, branch.Properties)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		delete(fields, keyword)
	}
	fields["type"], fields["properties"] = "object", properties
	return strictjson.Marshal(fields)
}
