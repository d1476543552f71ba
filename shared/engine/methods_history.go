package engine

import (
	"context"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.MessagesList, (*Engine).messages)
	handle(api.ThreadsRewind, (*Engine).rewindThread)
	handle(api.ThreadsLines, (*Engine).lines)
}

func (e *Engine) messages(_ context.Context, params api.MessagesParams) (api.MessagePage, error) {
	page := api.MessagePage{Messages: []transcript.Message{}}
	limit, err := pageSize(params.Limit, 100, 1000)
	if err != nil {
		return page, err
	}
	err = e.withThread(params.Thread, func(t *thread) error {
		at, err := t.store.Position()
		from := at.Tip
		if err == nil && params.Before != 0 {
			_, from, err = t.store.Message(params.Before)
		}
		if err != nil {
			return err
		}
		size := 0
		for message, err := range t.store.Backward(from) {
			if err != nil {
				return err
			}
			if message.Role == transcript.RoleSetup {
				continue
			}
			if page.More = len(page.Messages) == limit || size > api.MaxRangeBytes; page.More {
				break
			}
			page.Messages = append(page.Messages, message)
			size += message.Bytes() + message.ImageBytes()
		}
		return nil
	})
	slices.Reverse(page.Messages)
	return page, err
}

func (e *Engine) rewindThread(_ context.Context, params api.RewindParams) (api.Thread, error) {
	return e.changeThread(params.Thread, func(c *change) error {
		if params.Before {
			return c.rewindBefore(params.Revision)
		}
		return c.rewind(params.Revision)
	})
}

func (e *Engine) lines(_ context.Context, ref api.ThreadRef) (api.LineList, error) {
	list := api.LineList{Lines: []api.Line{}}
	err := e.withThread(ref.Thread, func(t *thread) error {
		lines, err := t.store.Lines()
		for _, line := range lines {
			if line.Aside != "" {
				continue
			}
			preview, err := t.preview(line.Revision)
			if err != nil {
				return err
			}
			list.Lines = append(list.Lines, api.Line{Revision: line.Revision, Left: line.Time, Preview: preview})
		}
		return err
	})
	return list, err
}

// preview is the start of the last thing that was said on a line.
func (t *thread) preview(id int64) (string, error) {
	const previewBytes = 160
	revision, err := t.store.Revision(id)
	if err != nil {
		return "", err
	}
	for message, err := range t.store.Backward(revision.Tip) {
		if text := excerpt(message.Text(), previewBytes); text != "" || err != nil {
			return text, err
		}
	}
	return "", nil
}
