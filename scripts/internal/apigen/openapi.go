package apigen

import (
	"encoding/json"
	"regexp"
	"strings"

	"bobbin/shared/api"
)

type object = map[string]any

func ref(name string) object { return object{"$ref": "#/components/schemas/" + name} }

func asJSON(schema object) object { return object{"application/json": object{"schema": schema}} }

var (
	bytesBody = object{"application/octet-stream": object{}}
	failure   = object{"$ref": "#/components/responses/Failure"}
)

func operation(id, doc string, request, response object, inPath ...string) object {
	described := object{
		"operationId": id, "description": doc,
		"responses": object{"200": object{"description": "Success.", "content": response}, "default": failure},
	}
	if request != nil {
		described["requestBody"] = object{"content": request}
	}
	var parameters []object
	for _, name := range inPath {
		parameters = append(parameters, object{"name": name, "in": "path", "required": true, "schema": object{"type": "string"}})
	}
	if parameters != nil {
		described["parameters"] = parameters
	}
	return described
}

// OpenAPI is the description of /v1, with a line for each path and each schema, so that a diff can be read.
func (m model) OpenAPI() (string, error) {
	paths := object{
		"/v1/events": object{"get": operation("events", "Streams each ApiEvent, from Last-Event-ID on. After the event `reset`, read the state again.",
			nil, object{"text/event-stream": object{}})},
		"/v1/threads/{thread}/files/{path}": object{
			"get": operation("getFile", "Streams a file. Its ETag is its digest.", nil, bytesBody, "thread", "path"),
			"put": operation("putFile", "Creates or replaces a file. It honours If-Match, and If-None-Match: *.", bytesBody, asJSON(ref("FileInfo")), "thread", "path"),
		},
		"/v1/threads/{thread}/tar":    object{"get": operation("getTar", "Streams the workspace as a tar file.", nil, bytesBody, "thread")},
		"/v1/threads/{thread}/bundle": object{"get": operation("getBundle", "Streams the thread as a bundle.", nil, bytesBody, "thread")},
		"/v1/bundles":                 object{"post": operation("postBundle", "Makes a bundle a new thread.", bytesBody, asJSON(ref("Thread")))},
	}
	for _, method := range m.Methods {
		post := operation(method.Name, method.Doc, asJSON(ref(method.Input.Name)), asJSON(ref(method.Output.Name)))
		post["x-scope"] = method.Scope
		paths["/v1/"+method.Name] = object{"post": post}
	}
	schemas := object{}
	for _, named := range m.Types {
		schemas[named.Name] = named.schema()
	}
	encoded, err := json.Marshal(object{
		"openapi": "3.1.0", "info": object{"title": "Bobbin", "version": api.Version}, "security": []object{{"token": []string{}}}, "paths": paths,
		"components": object{
			"schemas": schemas, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"responses": object{"Failure": object{
				"description": "A failure.", "content": asJSON(object{"type": "object", "required": []string{"error"}, "properties": object{"error": ref("ApiError")}}),
			}},
		},
	})
	return entryStart.ReplaceAllString(string(encoded), "\n$0"), err
}

var entryStart = regexp.MustCompile(`"(/v1/[^"]*|[A-Z]\w*)":\{`)

func (t *namedType) schema() object {
	schema := object{"description": t.Doc}
	if t.Values != nil {
		schema["type"], schema["enum"] = "string", json.RawMessage("["+strings.Join(t.Values, ",")+"]")
		return schema
	}
	properties, required := object{}, []string{}
	for _, f := range t.Fields {
		if properties[f.Name] = f.schema(); !f.Optional {
			required = append(required, f.Name)
		}
	}
	schema["type"], schema["properties"], schema["required"] = "object", properties, required
	var bases []object
	for _, base := range t.Extends {
		bases = append(bases, ref(base.Name))
	}
	if bases != nil {
		schema["allOf"] = bases
	}
	return schema
}

func (f field) schema() object {
	schema := object{"type": f.Type}
	if f.Named != nil {
		schema = ref(f.Named.Name)
	} else if f.Bytes {
		schema["contentEncoding"] = "base64"
	}
	for range f.Lists {
		schema = object{"type": "array", "items": schema}
	}
	if f.Doc != "" {
		schema["description"] = f.Doc
	}
	return schema
}
