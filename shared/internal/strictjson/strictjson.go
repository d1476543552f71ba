// Package strictjson decodes JSON from clients and models, with errors that name the field at fault, and encodes JSON for them.
package strictjson

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"bobbin/shared/api"
)

// Decode fills the struct at target from a JSON object. A field without omitempty
// is required, an unknown one is refused, and no input at all counts as {}.
func Decode(data []byte, target any) error {
	data = bytes.TrimSpace(data)
	if len(data) == 0 || string(data) == "null" {
		data = []byte("{}")
	}
	if err := CheckDepth(data); err != nil {
		return err
	}
	var given map[string]presence
	if err := json.Unmarshal(data, &given); err != nil {
		return explain(err)
	}
	if err := checkFields(given, fieldsOf(reflect.TypeOf(target).Elem())); err != nil {
		return err
	}
	if err := json.Unmarshal(data, target); err != nil {
		return explain(err)
	}
	return nil
}

// presence notes that a value is not null, without copying it.
type presence bool

func (p *presence) UnmarshalJSON(data []byte) error {
	*p = string(data) != "null"
	return nil
}

type fields struct{ all, required []string }

func fieldsOf(structure reflect.Type) fields {
	var found fields
	for _, field := range reflect.VisibleFields(structure) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		found.all = append(found.all, name)
		if options == "" {
			found.required = append(found.required, name)
		}
	}
	return found
}

func checkFields(given map[string]presence, want fields) error {
	var unknown []string
	for name := range given {
		if !slices.Contains(want.all, name) {
			unknown = append(unknown, name)
		}
	}
	switch {
	case len(unknown) > 0 && len(want.all) == 0:
		return api.Errorf(api.Invalid, "unknown field %.80q; it takes no fields", slices.Min(unknown))
	case len(unknown) > 0:
		return api.Errorf(api.Invalid, "unknown field %.80q; the fields are %s", slices.Min(unknown), strings.Join(want.all, ", "))
	}
	for _, name := range want.required {
		if !given[name] {
			return api.Errorf(api.Invalid, "the field %q is missing", name)
		}
	}
	return nil
}

func explain(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return api.Errorf(api.Invalid, "expected a JSON object, got %s", mismatch.Value)
		}
		name := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return api.Errorf(api.Invalid, "the field %q must be %s, got %.80s", name, describe(mismatch.Type), mismatch.Value)
	}
	if _, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return api.Errorf(api.Invalid, "bytes must be sent as base64: %w", err)
	}
	return api.Errorf(api.Invalid, "not valid JSON: %w", err)
}

func describe(want reflect.Type) string {
	switch want.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		if want.Elem().Kind() == reflect.Uint8 {
			return "a base64 string"
		}
		return "an array"
	default:
		return "an object"
	}
}
