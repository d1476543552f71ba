package engine

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

// scriptThatWorked gives the arguments of the code call with a result, or for 0 of the newest that succeeded.
func (t *thread) scriptThatWorked(result int64) (string, error) {
	at, err := t.store.Position()
	if err != nil {
		return "", err
	} else if result == 0 {
		return t.newestScript(at.Tip)
	}
	message, _, err := t.store.Message(result)
	if err != nil {
		return "", err
	} else if goodScriptIn(message) == "" {
		return "", api.Errorf(api.Invalid, "Message %d is not the result of a script that worked, and only such a one can be saved.", result)
	}
	return t.newestScript(result)
}

func (t *thread) newestScript(from int64) (string, error) {
	wanted := ""
	for message, err := range t.store.Backward(from) {
		if err != nil {
			return "", err
		}
		for _, call := range message.Calls() {
			if wanted != "" && call.ID == wanted {
				_, err := tools.ParseCode(call.Arguments)
				return call.Arguments, err
			}
		}
		if wanted == "" {
			wanted = goodScriptIn(message)
		}
	}
	return "", api.Errorf(api.NotFound, "No script has worked in this thread yet. Ask for the job to be done with a script, and then save it.")
}

// goodScriptIn is the id of the code call whose success a message holds, if it holds one.
func goodScriptIn(message transcript.Message) string {
	for _, block := range message.Blocks {
		if result := block.Result; result != nil && result.Name == tools.Code.Spec.Name && result.Outcome == transcript.OutcomeOK {
			return result.Call
		}
	}
	return ""
}
