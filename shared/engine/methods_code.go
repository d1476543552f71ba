package engine

import (
	"context"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.CodeCalls, (*Engine).scriptCalls)
}

func (e *Engine) scriptCalls(_ context.Context, params api.ScriptCallsParams) (list api.ScriptCallList, err error) {
	if params.After < 0 || params.After > api.MaxScriptCalls {
		return list, api.Errorf(api.Invalid, "Give after from 0 to %d.", api.MaxScriptCalls)
	}
	err = e.withThread(params.Thread, func(t *thread) error {
		message, _, err := t.store.Message(params.Message)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(message.Calls(), func(call transcript.Call) bool { return call.ID == params.Call })
		if at < 0 {
			return api.Errorf(api.NotFound, "Message %d has no call %.64q. Use one from messages.list.", params.Message, params.Call)
		}
		list.Calls, err = t.store.ScriptCalls(params.Message, at, params.After)
		return err
	})
	return list, err
}
