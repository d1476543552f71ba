package tools

import (
	"bobbin/shared/internal/question"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

const optionsSchema = `"options":{"type":"array","items":{"type":"string"}}`

var ask = Tool{
	Spec: transcript.ToolSpec{
		Name:        "ask",
		Description: "Ask the user and wait, or show progress. Field types: text, number, boolean, choice, choices.",
		Schema: `{"type":"object","properties":{"kind":{"type":"string","enum":["confirm","choose","text","form","progress"]},"text":{"type":"string"},` +
			optionsSchema + `,"fields":{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},"type":{"type":"string"},` +
			optionsSchema + `}}},"percent":{"type":"number"}},"required":["kind","text"]}`,
	},
	Local: askUser,
}

type askArgs struct {
	question.Spec
	Percent *float64 `json:"percent,omitempty"`
}

// askUser runs twice for a question: to put it, and to tell the model of the answer.
func askUser(files *Files, arguments string) (transcript.Report, error) {
	var args askArgs
	var asked transcript.Question
	err := strictjson.Decode([]byte(arguments), &args)
	switch {
	case err == nil && args.Kind == "progress":
		return transcript.Report{Outcome: transcript.OutcomeOK, Text: "Shown.", Progress: question.Progress(args.Text, args.Percent)}, nil
	case err == nil:
		asked, err = args.Build()
	}
	switch {
	case err != nil:
		return transcript.Report{Outcome: transcript.OutcomeError, Text: badArguments(err).Error()}, nil
	case len(files.Answer) == 0:
		return transcript.Report{Outcome: transcript.OutcomeQuestion, Question: &asked}, nil
	case asked.Kind == transcript.QuestionConfirm:
		return transcript.Reportf(transcript.OutcomeOK, "The user answered yes."), nil
	}
	return transcript.Reportf(transcript.OutcomeOK, "The user answered: %s", files.Answer), nil
}
