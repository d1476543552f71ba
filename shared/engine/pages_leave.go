package engine

import (
	"context"
	"encoding/json"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// sendOn forwards a call, after keeping here whatever it allows the thread in this browser's pages.
func (e *Engine) sendOn(ctx context.Context, l *link, method string, params json.RawMessage) (json.RawMessage, error) {
	var err error
	switch method {
	case api.TurnSend.Name:
		params, err = amendParams(params, e.noteMessage)
	case api.TurnEdit.Name:
		params, err = amendParams(params, func(edit *api.EditParams) error { return e.noteMessage(&edit.SendParams) })
	case api.TurnAnswer.Name:
		var answer api.AnswerParams
		if strictjson.Decode(params, &answer) != nil || !answer.Allow {
			break
		}
		var paired bool
		if paired, err = e.noteAnswer(ctx, l, answer); paired && err == nil {
			method = api.PagesAllow.Name
			params, err = json.Marshal(api.QuestionRef{Thread: answer.Thread, Question: answer.Question})
		}
	}
	if err != nil {
		return nil, err
	}
	return onceOn{l}.Call(ctx, method, params)
}

func amendParams[P any](encoded json.RawMessage, change func(*P) error) (json.RawMessage, error) {
	var params P
	if err := strictjson.Decode(encoded, &params); err != nil {
		return nil, api.Errorf(api.KindOf(err), "Bad params: %w.", err)
	}
	if err := change(&params); err != nil {
		return nil, err
	}
	return json.Marshal(params)
}

// noteMessage keeps the sites that a message names. While reading is off, it takes out what its tabs show.
func (e *Engine) noteMessage(params *api.SendParams) error {
	message, err := e.userMessage(*params)
	if err != nil {
		return err
	}
	if named := withNamedSites(nil, message); len(named) > 0 {
		if err := e.host.ChangeLeave(params.Thread, func(leave *store.Leave) { leave.Sites = withSites(leave.Sites, named) }); err != nil {
			return err
		}
	}
	settings, err := e.host.Settings()
	if settings.PageRead {
		return err
	}
	if tab := params.Tab; tab != nil {
		params.Tab = &transcript.Tab{ID: tab.ID, Selection: tab.Selection}
	}
	for i, mention := range params.Mentions {
		if mention.Tab != nil {
			params.Mentions[i].Tab = &transcript.Tab{ID: mention.Tab.ID}
		}
	}
	return err
}

// noteAnswer reports whether an allowed question is about pages. The answer counts only if
// the user was shown the question that this browser put; otherwise the page tools ask again.
func (e *Engine) noteAnswer(ctx context.Context, l *link, answer api.AnswerParams) (paired bool, err error) {
	thread, err := api.ThreadsGet.Call(ctx, l, api.ThreadRef{Thread: answer.Thread})
	if open := thread.Question; err != nil || open == nil || open.ID != answer.Question || !open.Paired {
		return false, err
	}
	leave, err := e.host.Leave(answer.Thread)
	shown := e.remote.wordingShown(answer.Thread, answer.Question)
	if err != nil || leave.Asked == nil || shown != wordingOf(*leave.Asked) {
		return true, err
	}
	if err := e.grant(*leave.Asked, answer); err != nil {
		return true, err
	}
	return true, e.host.ChangeLeave(answer.Thread, func(now *store.Leave) {
		now.Allowed = now.Asked != nil && shown == wordingOf(*now.Asked)
	})
}

// spendLeave gives a thread's leave, and voids its question: an answer is good for the very next call.
func (e *Engine) spendLeave(thread string) (store.Leave, error) {
	leave, err := e.host.Leave(thread)
	if err != nil || leave.Asked == nil {
		return leave, err
	}
	err = e.host.ChangeLeave(thread, func(stored *store.Leave) { leave, *stored = *stored, store.Leave{Sites: stored.Sites} })
	return leave, err
}
