package transcript

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// FieldType says what a field takes.
type FieldType string

// The types of a field.
const (
	FieldText    FieldType = "text"
	FieldLines   FieldType = "lines"
	FieldNumber  FieldType = "number"
	FieldBoolean FieldType = "boolean"
	FieldChoice  FieldType = "choice"
	// FieldChoices takes any number of its options.
	FieldChoices FieldType = "choices"
)

// Field is one thing that a question asks for.
type Field struct {
	Name     string    `json:"name"`
	Label    string    `json:"label,omitempty" jsonschema:"Absent when the question's text says it all."`
	Type     FieldType `json:"type"`
	Options  []string  `json:"options,omitempty"`
	Default  string    `json:"default,omitempty" jsonschema:"The value that it has unless another is given."`
	Optional bool      `json:"optional,omitempty"`
}

// FieldValue is what the user gave for a field.
type FieldValue struct {
	Name  string `json:"name"`
	Value string `json:"value" jsonschema:"As it was typed. A boolean is true or false. Give a field of choices once for each."`
}

// Read turns what was typed into a string, a float64, a bool or a list of options, or into nil for an optional field that is empty.
func (f Field) Read(typed []string) (any, error) {
	if len(typed) == 0 {
		typed = []string{f.Default}
	}
	var given []string
	for _, text := range typed {
		if text = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")); text != "" {
			given = append(given, text)
		}
	}
	switch {
	case len(given) == 0 && f.Type == FieldBoolean:
		return false, nil
	case len(given) == 0 && !f.Optional:
		return nil, f.fault("is needed")
	case f.Type == FieldChoices:
		return f.choices(given)
	case len(given) == 0:
		return nil, nil //nolint:nilnil // Nothing is an answer here.
	case len(given) > 1:
		return nil, f.fault("takes only one value")
	case f.Type == FieldChoice:
		return f.option(given[0])
	case f.Type == FieldNumber:
		return f.number(given[0])
	case f.Type == FieldBoolean:
		return f.boolean(given[0])
	}
	return given[0], nil
}

func (f Field) fault(format string, args ...any) error {
	subject := "The answer"
	if f.Label != "" {
		subject = "“" + f.Label + "”"
	}
	return fmt.Errorf("%s %s", subject, fmt.Sprintf(format, args...))
}

func (f Field) option(text string) (string, error) {
	at := slices.Index(f.Options, text)
	if at < 0 {
		at = slices.IndexFunc(f.Options, func(option string) bool { return strings.EqualFold(option, text) })
	}
	if at < 0 {
		return "", f.fault("must be one of %q, not %.80q", f.Options, text)
	}
	return f.Options[at], nil
}

func (f Field) choices(given []string) (_ []string, err error) {
	for at, text := range given {
		if given[at], err = f.option(text); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Options), func(option string) bool { return !slices.Contains(given, option) }), nil
}

// number takes a decimal comma, unless that could as well part the thousands.
func (f Field) number(text string) (float64, error) {
	plain := strings.ReplaceAll(text, "−", "-")
	if whole, fraction, cut := strings.Cut(plain, ","); cut && len(fraction) != 3 {
		plain = whole + "." + fraction
	}
	number, err := strconv.ParseFloat(plain, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, f.fault("must be a number such as 1200 or 2.5, not %.40q", text)
	}
	return number, nil
}

func (f Field) boolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "y":
		return true, nil
	case "false", "no", "n":
		return false, nil
	}
	return false, f.fault("must be yes or no, not %.40q", text)
}
