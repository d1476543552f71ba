package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var errDeclined = errors.New("the user declined")

// askUser puts a question of the model's or a pack's, which grants nothing.
func (s *session) askUser(thread api.Thread) (action, error) {
	question := thread.Question
	asker := "Bobbin"
	if question.Pack != "" {
		asker = "The pack " + question.Pack
	}
	s.note(terminal.Bold, "%s asks: %s", asker, question.Text)
	if question.Kind == transcript.QuestionConfirm {
		yes, err := s.user.Confirm(s.ctx, "Your answer?")
		return s.answering(thread, yes), unanswered(err, "The thread waits for an answer. Give it with `bobbin continue %s --answer yes`, or no.", thread.ID)
	}
	s.note(terminal.Dim, "Type - to decline.")
	var values []transcript.FieldValue
	for _, field := range question.Fields {
		typed, err := s.fill(field)
		if errors.Is(err, errDeclined) {
			return s.answering(thread, false), nil
		} else if err != nil {
			return nil, unanswered(err, "The thread waits for an answer. Give it with `bobbin continue %s%s`, or --deny.", thread.ID, answerFlags(question))
		}
		for _, value := range typed {
			values = append(values, transcript.FieldValue{Name: field.Name, Value: value})
		}
	}
	return s.answering(thread, true, values...), nil
}

func answerFlags(question *transcript.Question) string {
	if question.Kind != transcript.QuestionForm {
		return " --answer VALUE"
	}
	names := make([]string, len(question.Fields))
	for at, field := range question.Fields {
		names[at] = field.Name
	}
	return fmt.Sprintf(" --answer NAME=VALUE` for each of `%s", strings.Join(names, "`, `"))
}

var fieldHints = map[transcript.FieldType]string{
	transcript.FieldLines: " (end a line with \\ to add another)", transcript.FieldBoolean: " [yes/no]",
	transcript.FieldChoice: " (its number)", transcript.FieldChoices: " (their numbers)",
}

// fill asks until the field has what it takes. Nothing typed stands for the default.
func (s *session) fill(field transcript.Field) ([]string, error) {
	prompt := cmp.Or(field.Label, "Your answer") + fieldHints[field.Type]
	if field.Default != "" {
		prompt += " [" + terminal.Line(field.Default, 40) + "]"
	} else if field.Optional {
		prompt += " [optional]"
	}
	for at, option := range field.Options {
		s.note(terminal.Plain, "  %d. %s", at+1, option)
	}
	for {
		line, err := s.user.Line(s.ctx, prompt+": ")
		for err == nil && field.Type == transcript.FieldLines && strings.HasSuffix(line, `\`) {
			var next string
			next, err = s.user.Line(s.ctx, "… ")
			line = strings.TrimSuffix(line, `\`) + "\n" + next
		}
		if line = strings.TrimSpace(line); err != nil || line == "-" {
			return nil, cmp.Or(err, errDeclined)
		}
		typed := valuesIn(field, line)
		if _, err = field.Read(typed); err == nil {
			return typed, nil
		}
		s.note(terminal.Red, "%v.", err)
	}
}

// valuesIn takes options by their numbers, or else the line as it is.
func valuesIn(field transcript.Field, line string) (values []string) {
	for word := range strings.FieldsFuncSeq(line, func(char rune) bool { return char == ',' || char == ' ' }) {
		number, _ := strconv.Atoi(word)
		if number < 1 || number > len(field.Options) {
			return []string{line}
		}
		values = append(values, field.Options[number-1])
	}
	return values
}

// answeringWith answers as the flags of continue say.
func (s *session) answeringWith(thread api.Thread, allow bool, answers []string) (action, error) {
	question := thread.Question
	switch {
	case len(answers) == 0:
		return s.answering(thread, allow), nil
	case !question.WantsAnswer():
		return nil, exitf(exitUsage, api.Invalid, "The thread asks for leave. Give --allow or --deny.")
	case question.Kind == transcript.QuestionConfirm:
		yes, err := transcript.Field{Type: transcript.FieldBoolean}.Read(answers)
		if err != nil {
			return nil, exitf(exitUsage, api.Invalid, "%v.", err)
		}
		return s.answering(thread, yes == true), nil
	}
	values := make([]transcript.FieldValue, len(answers))
	for at, answer := range answers {
		values[at] = transcript.FieldValue{Name: question.Fields[0].Name, Value: answer}
		if question.Kind == transcript.QuestionForm {
			values[at].Name, values[at].Value, _ = strings.Cut(answer, "=")
		}
	}
	return s.answering(thread, true, values...), nil
}
