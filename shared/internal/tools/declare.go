package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// portableName is what every provider accepts.
var portableName = lazy.Regexp(`^[A-Za-z][\w-]{0,63}$`)

// Declare checks a tool that is not Bobbin's own, since a provider refuses the whole request for a bad one.
func Declare(name, description string, schema json.RawMessage, beside []transcript.ToolSpec) (transcript.ToolSpec, error) {
	var root struct {
		Type       string
		Properties map[string]struct{}
		Required   []string
	}
	var compact bytes.Buffer
	var err error
	switch {
	case !portableName().MatchString(name):
		err = api.Errorf(api.Invalid, "the name %.80q must be a letter and up to 63 more letters, digits, _ or -", name)
	case IsReserved(name) || slices.ContainsFunc(beside, func(other transcript.ToolSpec) bool { return other.Name == name }):
		err = api.Errorf(api.Invalid, "the name %q is taken", name)
	case strictjson.CheckDepth(schema) != nil || json.Unmarshal(schema, &root) != nil || root.Type != "object" || json.Compact(&compact, schema) != nil:
		err = api.Errorf(api.Invalid, `its parameters must be a JSON Schema with "type": "object"`)
	}
	return transcript.ToolSpec{Name: name, Description: strings.TrimSpace(description), Schema: compact.String()}, err
}

// ObjectArguments reads the arguments of a declared tool. Its error is for the model.
func ObjectArguments(arguments string) (json.RawMessage, error) {
	args := json.RawMessage(cmp.Or(strings.TrimSpace(arguments), "{}"))
	if args[0] != '{' || strictjson.CheckDepth(args) != nil || !json.Valid(args) {
		return nil, api.Errorf(api.Invalid, "The arguments must be one JSON object")
	}
	return args, nil
}

// IsReserved reports whether a name is one that Bobbin gives to its own tools, to a script's function, or to the tools of MCP servers.
func IsReserved(name string) bool {
	_, known := Find(name)
	return known || name == "pack" || name == "fetch" || transcript.IsMCPTool(name)
}
