package engine

import (
	"context"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
)

func init() {
	handle(api.PromptsPut, (*Engine).putPrompt)
	handle(api.PromptsList, (*Engine).prompts)
	handle(api.PromptsDelete, (*Engine).deletePrompt)
}

func (e *Engine) putPrompt(_ context.Context, prompt api.Prompt) (_ api.Prompt, err error) {
	prompt.Name = plaintext.OneLine(prompt.Name)
	if err := checkName("prompt's name", prompt.Name); err != nil {
		return prompt, err
	}
	if prompt.Text, err = tidyInstructions("prompt's text", prompt.Text); err != nil {
		return prompt, err
	}
	if prompt.Text == "" {
		return prompt, api.Errorf(api.Invalid, "The prompt's text is empty.")
	}
	if prompt.ID == "" {
		prompt.ID, err = e.newID()
	} else {
		err = checkName("prompt's id", prompt.ID)
	}
	if err != nil {
		return prompt, err
	}
	return prompt, e.announce(api.EventPrompts, e.host.PutPrompt(prompt))
}

// tidyInstructions makes a pasted text the same as a typed one.
func tidyInstructions(field, text string) (string, error) {
	text = strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\uFEFF"))
	if len(text) > api.MaxInstructionBytes {
		return "", api.Errorf(api.Limit, "The %s has %d bytes; the limit is %d KiB.", field, len(text), api.MaxInstructionBytes>>10)
	}
	return text, nil
}

func (e *Engine) prompts(context.Context, api.Empty) (api.PromptList, error) {
	prompts, err := e.host.Prompts()
	return api.PromptList{Prompts: prompts}, err
}

func (e *Engine) deletePrompt(_ context.Context, ref api.PromptRef) (api.Empty, error) {
	if _, err := e.host.Prompt(ref.Prompt); err != nil {
		return api.Empty{}, err
	}
	return api.Empty{}, e.announce(api.EventPrompts, e.host.DeletePrompt(ref.Prompt))
}

// checkPrompt refuses the id of a prompt that does not exist. An empty one names none.
func (e *Engine) checkPrompt(id string) (err error) {
	if id != "" {
		_, err = e.host.Prompt(id)
	}
	return err
}
