package apigen

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/api"
)

// renamed keeps names from clashing with JavaScript's globals, or with each other.
var renamed = map[string]string{
	"api.Error":        "ApiError",
	"api.Event":        "ApiEvent",
	"transcript.Usage": "TokenUsage",
}

// model is API v1 as the templates see it.
type model struct {
	Methods []method
	Types   []*namedType
	Events  []event
	Limits  []limit
}

type method struct {
	api.Spec
	Input, Output *namedType
}

// namedType is an enum if it has Values, and otherwise an object.
type namedType struct {
	Name, Doc string
	Values    []string
	Extends   []*namedType
	Fields    []field
	goType    reflect.Type
}

type field struct {
	Name, Doc string
	Optional  bool
	// Type is a TypeScript primitive, unless Named is set.
	Type  string
	Named *namedType
	Bytes bool
	// Lists is how many lists the type is inside.
	Lists int
}

type event struct{ Type, Doc string }

type limit struct {
	Name, Doc string
	Value     int64
}

type describer struct {
	source source
	types  map[string]*namedType
}

func describe(root string) (model, error) {
	parsed, err := readSource(root)
	if err != nil {
		return model{}, err
	}
	d := describer{source: parsed, types: map[string]*namedType{}}
	described := model{Limits: limits()}
	for _, spec := range api.Methods() {
		row := method{Spec: spec}
		if row.Input, err = d.named(spec.Params); err != nil {
			return model{}, err
		}
		if row.Output, err = d.named(spec.Result); err != nil {
			return model{}, err
		}
		described.Methods = append(described.Methods, row)
	}
	for _, extra := range []reflect.Type{reflect.TypeFor[api.Event](), reflect.TypeFor[api.Error]()} {
		if _, err := d.named(extra); err != nil {
			return model{}, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.types)) {
		described.Types = append(described.Types, d.types[name])
	}
	for _, name := range d.types["EventType"].Values {
		described.Events = append(described.Events, event{Type: name, Doc: api.EventDocs[api.EventType(strings.Trim(name, `"`))]})
	}
	return described, nil
}

func (d describer) named(goType reflect.Type) (*namedType, error) {
	key := goType.String()
	name := cmp.Or(renamed[key], goType.Name())
	if known := d.types[name]; known != nil {
		if known.goType != goType {
			return nil, fmt.Errorf("%v and %v would both be %s in TypeScript: rename one", known.goType, goType, name)
		}
		return known, nil
	}
	doc := strings.Replace(d.source.docs[key], goType.Name(), name, 1)
	described := &namedType{Name: name, Doc: doc, Values: d.source.values[key], goType: goType}
	d.types[name] = described
	if goType.Kind() != reflect.Struct {
		return described, nil
	}
	for member := range goType.Fields() {
		if err := d.addMember(described, member); err != nil {
			return nil, err
		}
	}
	return described, nil
}

func (d describer) addMember(owner *namedType, member reflect.StructField) error {
	if member.Anonymous {
		base, err := d.named(member.Type)
		owner.Extends = append(owner.Extends, base)
		return err
	}
	name, options, _ := strings.Cut(member.Tag.Get("json"), ",")
	if !member.IsExported() || name == "-" {
		return nil
	}
	described := field{Name: name, Doc: member.Tag.Get("jsonschema"), Optional: options != ""}
	if err := d.setType(&described, member.Type); err != nil {
		return fmt.Errorf("%s.%s: %w", owner.Name, name, err)
	}
	owner.Fields = append(owner.Fields, described)
	return nil
}

func (d describer) setType(target *field, goType reflect.Type) (err error) {
	switch kind := goType.Kind(); {
	case kind == reflect.Pointer:
		return d.setType(target, goType.Elem())
	case goType == reflect.TypeFor[[]byte]():
		target.Type, target.Bytes = "string", true
	case kind == reflect.Slice:
		target.Lists++
		return d.setType(target, goType.Elem())
	case kind == reflect.Struct || d.source.values[goType.String()] != nil:
		target.Named, err = d.named(goType)
	case kind == reflect.String:
		target.Type = "string"
	case kind == reflect.Bool:
		target.Type = "boolean"
	case kind == reflect.Int || kind == reflect.Int64 || kind == reflect.Float64:
		target.Type = "number"
	default:
		return fmt.Errorf("the generator has no TypeScript form for %v", goType)
	}
	return err
}

func limits() []limit {
	var all []limit
	for member, value := range reflect.ValueOf(api.CurrentLimits()).Fields() {
		all = append(all, limit{Name: member.Tag.Get("json"), Doc: member.Tag.Get("jsonschema"), Value: value.Int()})
	}
	return all
}

// Readable is the limit's value, in binary units if it is a size.
func (l limit) Readable() string {
	if !strings.HasSuffix(l.Name, "Bytes") {
		return strconv.FormatInt(l.Value, 10)
	}
	value, units := l.Value, []string{"bytes", "KiB", "MiB", "GiB"}
	for value%1024 == 0 && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	return fmt.Sprint(value, " ", units[0])
}
