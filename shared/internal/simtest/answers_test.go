package simtest

import (
	"errors"
	"fmt"
	"strconv"

	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/transcript"
)

const pageOrigin = "http://pages.test/"

type object = map[string]any

// say is a whole reply, to which calls can be added.
func (s *sim) say() answer {
	text := s.name("a")
	return answer{result: model.Result{Outcome: model.OK, Text: text}, reply: enginetest.Say(s.padded(text))}
}

func (a answer) calling(tool string, arguments object, call model.Call) answer {
	a.reply, a.result.Calls = a.reply.And(tool, arguments), append(a.result.Calls, call)
	return a
}

func (a answer) writing(path, content string) answer {
	return a.calling("write", object{"path": path, "content": content}, model.Call{Path: path, Content: digest([]byte(content))})
}

func (a answer) readingNothing(path string) answer {
	return a.calling("read", object{"path": path}, model.Call{})
}

func (a answer) opening(id string) answer {
	return a.calling("page_open", object{"url": pageOrigin + id}, model.Call{ID: id, Steps: 1})
}

func (a answer) acting(id string, count int) answer {
	var steps []object
	for step := range count {
		steps = append(steps, object{"do": "type", "ref": "e1", "text": fmt.Sprint(id, " ", step)})
	}
	return a.calling("page_act", object{"steps": steps}, model.Call{ID: id, Steps: count, Resumable: true})
}

func report(e *effect, outcome transcript.Outcome) answer {
	a := answer{result: model.Result{Outcome: string(outcome)}, report: transcript.Reportf(outcome, "Effect %d.", e.ID)}
	if outcome == transcript.OutcomeQuestion {
		a.report.Question = &transcript.Question{Kind: transcript.QuestionApproval, Text: "May I?", Token: strconv.Itoa(e.ID)}
	}
	return a
}

func cutOff() answer {
	return answer{result: model.Result{Outcome: model.Unknown}, err: errors.New("the connection broke")}
}

func status(outcome string, code int, message string) answer {
	return answer{result: model.Result{Outcome: outcome}, reply: enginetest.Reply{Status: code, Error: message}}
}

// afterCancel lets a step of a tool take effect although it was cancelled.
func (s *sim) afterCancel(e *effect) answer {
	if e.Call != "" && s.random.IntN(2) == 0 {
		return report(e, transcript.OutcomeOK)
	}
	return cutOff()
}

func (s *sim) randomAnswer(e *effect) answer {
	if e.Call == "" {
		return s.randomReply(e)
	}
	switch s.random.IntN(12) {
	case 0:
		return cutOff()
	case 1:
		return report(e, transcript.OutcomeError)
	case 2, 3:
		return report(e, transcript.OutcomeQuestion)
	}
	return report(e, transcript.OutcomeOK)
}

func (s *sim) randomReply(e *effect) answer {
	a := s.say()
	switch roll := s.random.IntN(20); {
	case roll == 0:
		return cutOff()
	case roll == 1 && !e.summary:
		a.reply.Break, a.result.Outcome = true, model.Unknown
		return a
	case roll == 2:
		return status(model.Error, 400, "The request is not valid.")
	case roll == 3:
		return status(model.Refused, 503, "The server is overloaded.")
	case roll == 4:
		a = status(model.Refused, 429, "Too many requests.")
		a.reply.Header, a.result.Wait = map[string]string{"Retry-After": "3"}, 3000
		return a
	case roll == 5 && s.rules.Summarises:
		return status(model.Overflow, 400, "This model's maximum context length is 3000 tokens. However, you requested 3300 tokens.")
	case e.summary:
		return answer{result: model.Result{Outcome: model.Summarised}, reply: enginetest.Say("So far, so good.")}
	}
	// The longest list of calls takes two batches of intents.
	for range pick(s, 0, 0, 0, 1, 1, 1, 2, 2, 3, 10) {
		switch id := s.name("c"); s.random.IntN(6) {
		case 0:
			a = a.readingNothing(id)
		case 1, 2:
			a = a.writing(s.randomPath(), id)
		case 3:
			a = a.opening(id)
		default:
			a = a.acting(id, 1+s.random.IntN(3))
		}
	}
	return a
}

func (s *sim) randomPath() string { return pick(s, "a.txt", "b.txt", "notes/c.md") }

func pick[T any](s *sim, choices ...T) T { return choices[s.random.IntN(len(choices))] }
