package api

import "bobbin/shared/transcript"

// Status is what a thread is doing.
type Status string

// The statuses.
const (
	StatusIdle        Status = "idle"
	StatusRunning     Status = "running"
	StatusWaiting     Status = "waiting"
	StatusStopped     Status = "stopped"
	StatusInterrupted Status = "interrupted"
	StatusFailed      Status = "failed"
	StatusMoved       Status = "moved"
)

// ThreadSummary is a thread as the list shows it.
type ThreadSummary struct {
	ID         string `json:"id"`
	Title      string `json:"title" jsonschema:"Taken from the first message, unless one is given."`
	Head       int64  `json:"head" jsonschema:"The current revision."`
	Status     Status `json:"status"`
	Connection string `json:"connection"`
	Model      string `json:"model"`
	Pinned     bool   `json:"pinned,omitempty"`
	Created    int64  `json:"created" jsonschema:"Unix milliseconds."`
	Updated    int64  `json:"updated" jsonschema:"Unix milliseconds."`
	Problem    *Error `json:"problem,omitempty" jsonschema:"Trouble with the thread's store: corrupt when it is damaged, unavailable while it cannot be written, or while its host is away."`
	Place      Place  `json:"place,omitempty" jsonschema:"host for a thread that lives on the paired host. Absent for one of this engine's own, and for a sealed copy, whose status is moved."`
	Moving     Place  `json:"moving,omitempty" jsonschema:"Where it is going, while a move is under way."`

	Parent string  `json:"parent,omitempty" jsonschema:"For a task: the thread that started it. A task's id is its parent's, an underscore and its number."`
	Ended  TaskEnd `json:"ended,omitempty" jsonschema:"For a task that has ended. It can then only be read, forked and deleted."`
}

// Thread is a thread's present state.
type Thread struct {
	ThreadSummary
	ContextTokens int64                `json:"contextTokens" jsonschema:"The size of the model's window."`
	Reason        string               `json:"reason,omitempty" jsonschema:"Why the thread is failed, interrupted or stopped, and what to do."`
	Question      *transcript.Question `json:"question,omitempty" jsonschema:"Set while it is waiting."`
	Unknown       *UnknownStep         `json:"unknown,omitempty" jsonschema:"Set while it is interrupted."`
	Progress      *transcript.Progress `json:"progress,omitempty" jsonschema:"What the model or a pack last said of the unfinished turn."`
	Activity      *Activity            `json:"activity,omitempty" jsonschema:"Set while it is running."`
	Queue         []QueuedMessage      `json:"queue" jsonschema:"Messages that join before the next model request."`
	Tasks         []string             `json:"tasks,omitempty" jsonschema:"The ids of its tasks that have yet to report. They may run while it is idle."`
	Undo          int64                `json:"undo,omitempty" jsonschema:"Until the head moves on after a rewind: the revision that undoes it."`

	Cause       transcript.FailureKind `json:"cause,omitempty" jsonschema:"The kind of failure behind reason, if a model request is what failed."`
	ContextUsed int64                  `json:"contextUsed" jsonschema:"Tokens: the provider's last count, plus an estimate for what came since."`
	Lacks       []transcript.Feature   `json:"lacks,omitempty" jsonschema:"What the model is known not to do."`
	Effort      Effort                 `json:"effort,omitempty" jsonschema:"Absent for the model's own default."`
	Folder      FolderLink             `json:"folder,omitzero" jsonschema:"Its folder on disk."`
	Prompt      string                 `json:"prompt,omitempty" jsonschema:"The id of its saved prompt."`
	Packs       []string               `json:"packs,omitempty" jsonschema:"The names of the packs that it has loaded."`
	SpendLimit  float64                `json:"spendLimit,omitempty" jsonschema:"Its own limit in US dollars, in place of the setting threadLimit."`
	Commands    CommandPlace           `json:"commands,omitempty" jsonschema:"Present while its commands go to the paired host."`
	Agent       Agent                  `json:"agent,omitzero" jsonschema:"The other agent that it works for."`
}

// UnknownStep is an attempt whose outcome nobody knows.
type UnknownStep struct {
	Attempt string `json:"attempt"`
	Tool    string `json:"tool,omitempty" jsonschema:"Absent for a model request."`
	NoRetry bool   `json:"noRetry,omitempty" jsonschema:"It is a script, which is never run again: only turn.continue goes on."`
}

// ActivityKind is the sort of step that a running thread is at.
type ActivityKind string

// The kinds of activity.
const (
	ActivityModel   ActivityKind = "model"
	ActivityTool    ActivityKind = "tool"
	ActivitySummary ActivityKind = "summary"
	// ActivityPack is a pack's look at a turn that the model has finished.
	ActivityPack ActivityKind = "pack"
	// ActivityFolder is the reading or writing of the linked folder.
	ActivityFolder ActivityKind = "folder"
	// ActivityWait is the pause after a provider's refusal.
	ActivityWait ActivityKind = "wait"
)

// Activity is the step that a running thread is at.
type Activity struct {
	Kind    ActivityKind `json:"kind"`
	Attempt string       `json:"attempt,omitempty"`
	Call    string       `json:"call,omitempty" jsonschema:"For a tool: the id of its call."`

	Text      string `json:"text,omitempty" jsonschema:"For a model: the reply so far."`
	Reasoning string `json:"reasoning,omitempty"`
	Deltas    int64  `json:"deltas,omitempty" jsonschema:"How many delta events the text and reasoning include."`

	Until  int64  `json:"until,omitempty" jsonschema:"For a wait: its end, in Unix milliseconds."`
	Wait   int    `json:"wait,omitempty" jsonschema:"For a wait: its number, from 1."`
	Reason string `json:"reason,omitempty" jsonschema:"For a wait: what the provider said."`
}

// ThreadRef names a thread.
type ThreadRef struct {
	Thread string `json:"thread"`
}

// ThreadList is the result of threads.list.
type ThreadList struct {
	Threads []ThreadSummary `json:"threads"`
}

// CreateParams are the params of threads.create.
type CreateParams struct {
	Connection    string  `json:"connection,omitempty" jsonschema:"Without this and model, the thread has files and a terminal, and takes no message until threads.update gives it both."`
	Model         string  `json:"model,omitempty"`
	Title         string  `json:"title,omitempty"`
	ContextTokens int64   `json:"contextTokens,omitempty" jsonschema:"The model's window, at least 2,048. By default, what models.get says."`
	Effort        Effort  `json:"effort,omitempty"`
	Prompt        string  `json:"prompt,omitempty" jsonschema:"The id of a saved prompt."`
	SpendLimit    float64 `json:"spendLimit,omitempty"`
}

// UpdateParams are the params of threads.update.
type UpdateParams struct {
	Thread        string   `json:"thread"`
	Title         *string  `json:"title,omitempty"`
	Pinned        *bool    `json:"pinned,omitempty"`
	Connection    string   `json:"connection,omitempty"`
	Model         string   `json:"model,omitempty"`
	ContextTokens *int64   `json:"contextTokens,omitempty" jsonschema:"0 brings back the default, as a change of model does."`
	Effort        *Effort  `json:"effort,omitempty" jsonschema:"Empty brings back the model's default."`
	Prompt        *string  `json:"prompt,omitempty" jsonschema:"Empty for none."`
	SpendLimit    *float64 `json:"spendLimit,omitempty" jsonschema:"0 brings back the setting."`

	Commands CommandPlace `json:"commands,omitempty" jsonschema:"Where its commands, jobs and terminal run. None may be running, and a host must answer."`
}
