// Package question checks what a model or a pack asks the user, and what the user answers.
package question

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

const (
	maxTextBytes     = 4000
	maxLabelBytes    = 200
	maxProgressBytes = 300
	maxFields        = 20
	maxOptions       = 50
	// onlyField is the name of the field of a question that is no form.
	onlyField = "answer"
)

// Spec is a question as it is asked.
type Spec struct {
	Kind     transcript.QuestionKind `json:"kind"`
	Text     string                  `json:"text"`
	Options  []string                `json:"options,omitempty"`
	Multiple bool                    `json:"multiple,omitempty"`
	Default  any                     `json:"default,omitempty"`
	Fields   []json.RawMessage       `json:"fields,omitempty"`
}

type fieldSpec struct {
	Name     string               `json:"name"`
	Label    string               `json:"label,omitempty"`
	Type     transcript.FieldType `json:"type,omitempty"`
	Options  []string             `json:"options,omitempty"`
	Default  any                  `json:"default,omitempty"`
	Optional bool                 `json:"optional,omitempty"`
}

func invalid(format string, args ...any) error { return api.Errorf(api.Invalid, format, args...) }

// Build gives every question but a confirmation its fields, so that a client has one thing to draw.
func (s Spec) Build() (question transcript.Question, err error) {
	question = transcript.Question{Kind: s.Kind, Text: strings.TrimSpace(s.Text)}
	only := fieldSpec{Name: onlyField, Options: s.Options, Default: s.Default}
	switch {
	case question.Text == "" || len(question.Text) > maxTextBytes:
		return question, invalid("a question's text must have 1 to %d bytes, and this has %d", maxTextBytes, len(question.Text))
	case len(s.Options) > 0 && s.Kind != transcript.QuestionChoose, len(s.Fields) > 0 && s.Kind != transcript.QuestionForm:
		return question, invalid("options go only with the kind choose, and fields only with form")
	case s.Kind == transcript.QuestionConfirm:
		return question, nil
	case s.Kind == transcript.QuestionForm:
		question.Fields, err = buildForm(s.Fields)
		return question, err
	case s.Kind == transcript.QuestionText:
		only.Type = transcript.FieldLines
	case s.Kind == transcript.QuestionChoose && s.Multiple:
		only.Type = transcript.FieldChoices
	case s.Kind == transcript.QuestionChoose:
		only.Type = transcript.FieldChoice
	default:
		return question, invalid("the kind %.40q is not known; use confirm, choose, text or form", s.Kind)
	}
	field, err := only.build()
	question.Fields = []transcript.Field{field}
	return question, err
}

func buildForm(specs []json.RawMessage) (fields []transcript.Field, _ error) {
	if len(specs) == 0 || len(specs) > maxFields {
		return nil, invalid("a form must have 1 to %d fields, and this has %d", maxFields, len(specs))
	}
	for at, encoded := range specs {
		var spec fieldSpec
		var field transcript.Field
		err := strictjson.Decode(encoded, &spec)
		if spec.Label = cmp.Or(plaintext.OneLine(spec.Label), spec.Name); err == nil {
			field, err = spec.build()
		}
		if err != nil {
			return nil, invalid("field %d: %w", at+1, err)
		}
		if slices.ContainsFunc(fields, func(other transcript.Field) bool { return other.Name == field.Name }) {
			return nil, invalid("two fields are named %q", field.Name)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

var fieldTypes = []transcript.FieldType{
	transcript.FieldText, transcript.FieldLines, transcript.FieldNumber, transcript.FieldBoolean, transcript.FieldChoice, transcript.FieldChoices,
}

func (s fieldSpec) build() (transcript.Field, error) {
	field := transcript.Field{Name: plaintext.OneLine(s.Name), Label: plaintext.OneLine(s.Label), Type: cmp.Or(s.Type, transcript.FieldText), Optional: s.Optional}
	if len(s.Options) > maxOptions {
		return field, invalid("there are %d options; the limit is %d", len(s.Options), maxOptions)
	}
	for _, option := range s.Options {
		if option = plaintext.OneLine(option); option == "" || len(option) > maxLabelBytes {
			return field, invalid("an option must have 1 to %d bytes", maxLabelBytes)
		} else if !slices.Contains(field.Options, option) {
			field.Options = append(field.Options, option)
		}
	}
	if len(field.Options) > 0 && field.Type == transcript.FieldText {
		field.Type = transcript.FieldChoice
	}
	switch chooses := field.Type == transcript.FieldChoice || field.Type == transcript.FieldChoices; {
	case field.Name == "" || max(len(field.Name), len(field.Label)) > maxLabelBytes:
		return field, invalid("a name or a label must have 1 to %d bytes", maxLabelBytes)
	case !slices.Contains(fieldTypes, field.Type):
		return field, invalid("the type %.40q is not one of %q", field.Type, fieldTypes)
	case chooses != (len(field.Options) > 0):
		return field, invalid("a choice needs options, and nothing else takes them")
	case s.Default == nil || asTyped(s.Default) == "":
		return field, nil
	}
	if field.Default = asTyped(s.Default); len(field.Default) > maxTextBytes {
		return field, invalid("a default has at most %d bytes", maxTextBytes)
	}
	value, err := field.Read(nil)
	if err != nil {
		return field, invalid("the default does not fit: %w", err)
	}
	if field.Type == transcript.FieldBoolean || field.Type == transcript.FieldChoice {
		field.Default = fmt.Sprint(value)
	}
	return field, nil
}

func asTyped(value any) string {
	if number, is := value.(float64); is {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

// Progress makes a line of any text, and a percentage of any number.
func Progress(text string, percent *float64) *transcript.Progress {
	progress := &transcript.Progress{Text: transcript.Clip(plaintext.OneLine(text), maxProgressBytes)}
	if percent != nil {
		progress.Percent = new(int(math.Round(min(max(*percent, 0), 100))))
	}
	return progress
}
