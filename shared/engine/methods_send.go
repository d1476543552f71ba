package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.TurnSend, (*Engine).send)
	handle(api.TurnEdit, (*Engine).edit)
	handle(api.TurnTakeBack, (*Engine).takeBack)
}

func (e *Engine) send(_ context.Context, params api.SendParams) (api.Thread, error) {
	return e.sendAfter(params, func(*change) error { return nil })
}

func (e *Engine) edit(_ context.Context, params api.EditParams) (api.Thread, error) {
	return e.sendAfter(params.SendParams, func(c *change) error {
		message, _, err := c.Message(params.Message)
		if err != nil {
			return err
		}
		if message.Role != transcript.RoleUser {
			return api.Errorf(api.Invalid, "Message %d is not one of the user's, so it cannot be edited.", message.ID)
		}
		err = c.rewindKeeping(message.Revision, params.Files)
		c.At.Info.Folder.Unasked, c.thread.gate.readFor = c.At.Info.Folder.ID != "", 0
		return err
	})
}

const titleBytes = 72

// sendAfter runs prepare and queues a message, unless the request has been seen before.
func (e *Engine) sendAfter(params api.SendParams, prepare func(*change) error) (api.Thread, error) {
	message, err := e.userMessage(params)
	if err != nil {
		return api.Thread{}, err
	}
	return e.changeThread(params.Thread, func(c *change) error {
		if params.RequestID != "" {
			if isNew, err := c.NoteRequest(params.RequestID); !isNew || err != nil {
				return err
			}
		}
		if c.At.Info.Model == "" {
			return api.Errorf(api.Invalid, "This thread has no model yet. Choose one, and send the message again.")
		}
		if err := prepare(c); err != nil {
			return err
		}
		running := c.At.State.Status == turn.Running
		if running && c.At.Queued >= api.MaxQueued {
			return api.Errorf(api.Limit, "%d messages are already waiting. Let the model read them, or take one back.", api.MaxQueued)
		}
		if err := c.checkRoom(); err != nil {
			return err
		}
		if err := attach(&message, c.Files(), params.Files); err != nil {
			return err
		}
		c.At.Info.Sites = withNamedSites(c.At.Info.Sites, message)
		if c.At.Info.Title == "" {
			c.At.Info.Title = excerpt(message.Label(), titleBytes)
		}
		if err := c.Enqueue(message); err != nil || running {
			return err
		}
		return c.observe(turn.Sent{})
	})
}

// checkRoom keeps the last revisions of a thread for the results of calls that are already made.
func (c *change) checkRoom() error {
	if api.MaxRevisions-c.At.Revisions < 2*api.MaxCalls {
		return api.Errorf(api.Limit, "This thread is at its limit of %d revisions. Start a new thread, or free this one's old lines.", api.MaxRevisions)
	}
	return nil
}

func (e *Engine) userMessage(params api.SendParams) (transcript.Message, error) {
	switch {
	case len(params.Text) > api.MaxPromptBytes:
		return transcript.Message{}, api.Errorf(api.Limit, "The message is longer than %d MiB. Save it as a file of the thread, and ask about that.", api.MaxPromptBytes>>20)
	case params.Tab != nil && len(params.Tab.Selection) > api.MaxSelectionBytes:
		return transcript.Message{}, api.Errorf(api.Limit, "The selected text is longer than %d KiB. Select less, or send the page without it.", api.MaxSelectionBytes>>10)
	case len(params.Files) > api.MaxAttachments:
		return transcript.Message{}, api.Errorf(api.Limit, "The message has %d files; the limit is %d.", len(params.Files), api.MaxAttachments)
	case strings.TrimSpace(params.Text) == "" && len(params.Files) == 0:
		return transcript.Message{}, api.Errorf(api.Invalid, "The message is empty.")
	case params.RequestID != "":
		if err := checkName("requestId", params.RequestID); err != nil {
			return transcript.Message{}, err
		}
	}
	now := e.ports.Clock.Now()
	message := transcript.Message{Role: transcript.RoleUser, Time: now.UnixMilli()}
	if strings.TrimSpace(params.Text) != "" {
		message.Blocks = transcript.TextBlocks(params.Text)
	}
	var told *transcript.Tab
	if tab := params.Tab; tab != nil {
		message.Tab = clippedTab(*tab)
		readable, err := e.mayReadTabs(params.Thread)
		if err != nil {
			return transcript.Message{}, err
		}
		if told = message.Tab; !readable {
			told = &transcript.Tab{ID: tab.ID, Selection: tab.Selection}
		}
	}
	message.Facts = facts(now, told)
	err := e.mention(params.Thread, &message, params.Mentions)
	return message, err
}

func (e *Engine) takeBack(_ context.Context, params api.TakeBackParams) (taken api.TakenBack, err error) {
	taken.Thread, err = e.changeThread(params.Thread, func(c *change) error {
		if params.Queued != 0 || c.At.Queued > 0 {
			message, err := c.Withdraw(params.Queued)
			taken.Text, taken.Files, taken.Tab, taken.Mentions = message.Text(), message.Files, message.Tab, message.Mentions
			return err
		}
		return c.takeBackTurn(&taken)
	})
	return taken, err
}

func (c *change) takeBackTurn(taken *api.TakenBack) error {
	first := c.At.State.First
	if first == 0 {
		return api.Errorf(api.Conflict, "There is nothing to take back: no message is queued, and no turn is unfinished. Rewind or edit instead.")
	}
	var revision int64
	for message, err := range c.Backward(c.At.Tip) {
		if err != nil {
			return err
		}
		if message.ID < first {
			break
		}
		if message.Run != nil {
			revision = message.Revision
		}
		if message.Role != transcript.RoleUser {
			continue
		}
		if taken.Text != "" && message.Text() != "" {
			taken.Text = "\n\n" + taken.Text
		}
		later := slices.DeleteFunc(taken.Files, func(path string) bool { return slices.Contains(message.Files, path) })
		taken.Text, taken.Files, revision = message.Text()+taken.Text, slices.Concat(message.Files, later), message.Revision
		taken.Tab, taken.Mentions = cmp.Or(taken.Tab, message.Tab), slices.Concat(message.Mentions, taken.Mentions)
	}
	if revision == 0 {
		return api.Errorf(api.Conflict, "There is nothing to take back: a task's report began this turn. Stop it instead.")
	}
	return c.rewindKeeping(revision, taken.Files)
}
