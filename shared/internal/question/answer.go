package question

import (
	"encoding/json"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// Answer gives a user's answer as JSON: true or false for a confirmation, an object for a form,
// the one value for any other question, and null for one that was declined.
func Answer(question transcript.Question, params api.AnswerParams) (json.RawMessage, error) {
	typed, err := byField(question.Fields, params.Values)
	var answer any
	switch {
	case err != nil:
		return nil, err
	case !question.WantsAnswer():
		return nil, nil
	case question.Kind == transcript.QuestionConfirm:
		answer = params.Allow
	case params.Allow:
		values := map[string]any{}
		for _, field := range question.Fields {
			if values[field.Name], err = field.Read(typed[field.Name]); err != nil {
				return nil, invalid("%w.", err)
			}
		}
		if answer = values; question.Kind != transcript.QuestionForm {
			answer = values[onlyField]
		}
	}
	return strictjson.Marshal(answer)
}

func byField(fields []transcript.Field, values []transcript.FieldValue) (map[string][]string, error) {
	typed, size := map[string][]string{}, 0
	for _, given := range values {
		if !slices.ContainsFunc(fields, func(field transcript.Field) bool { return field.Name == given.Name }) {
			return nil, invalid("The question has no field %.80q.", given.Name)
		}
		if size += max(len(given.Value), 1); size > api.MaxAnswerBytes {
			return nil, api.Errorf(api.Limit, "The answer is longer than %d KiB. Send it as a message or a file instead.", api.MaxAnswerBytes>>10)
		}
		typed[given.Name] = append(typed[given.Name], given.Value)
	}
	return typed, nil
}
