package api

import "bobbin/shared/transcript"

// EventType says what changed, and which fields of an event are set.
type EventType string

// The types of event.
const (
	EventReady       EventType = "ready"
	EventStatus      EventType = "status"
	EventThread      EventType = "thread"
	EventMessage     EventType = "message"
	EventDelta       EventType = "delta"
	EventRewound     EventType = "rewound"
	EventFiles       EventType = "files"
	EventJobs        EventType = "jobs"
	EventOutput      EventType = "output"
	EventFolder      EventType = "folder"
	EventPage        EventType = "page"
	EventAgent       EventType = "agent"
	EventDeleted     EventType = "deleted"
	EventSettings    EventType = "settings"
	EventConnections EventType = "connections"
	EventPrompts     EventType = "prompts"
	EventScripts     EventType = "scripts"
	EventGrants      EventType = "grants"
	EventPacks       EventType = "packs"
	EventMCP         EventType = "mcp"
	EventPull        EventType = "pull"
	EventVault       EventType = "vault"
	EventHost        EventType = "host"
	EventMove        EventType = "move"
)

// EventDocs says what each type of event means.
var EventDocs = map[EventType]string{
	EventReady:       "The engine has started. Always the first event of a stream.",
	EventStatus:      "The thread's `status` changed.",
	EventThread:      "A thread was made or changed; `state` is what threads.get would return, less the streamed text.",
	EventMessage:     "`message` joined the thread's current line.",
	EventDelta:       "`delta` is the next piece of the reply that is streaming. It is not durable yet.",
	EventRewound:     "The head moved to another line: list the messages again.",
	EventFiles:       "The thread's files changed.",
	EventJobs:        "The thread's jobs, or its changes that are kept aside, changed.",
	EventOutput:      "The command `source` has written more, or has ended: call output.read.",
	EventFolder:      "Work on the linked folder has come as far as `progress`, or, without that, has ended.",
	EventPage:        "A host has the page call `source` for the thread's browser, and says so each second until pages.take.",
	EventAgent:       "A host has the request `source` from another agent, and tells every browser so each second until agents.take.",
	EventDeleted:     "The thread was deleted.",
	EventSettings:    "The settings changed; `settings` holds them.",
	EventConnections: "A connection was saved or deleted.",
	EventPrompts:     "A prompt was saved or deleted.",
	EventScripts:     "A saved script was changed, or `run` has begun, changed or been missed.",
	EventGrants:      "An HTTP grant was saved or deleted.",
	EventPacks:       "A pack was installed, removed, or turned on or off.",
	EventMCP:         "An MCP server was saved or removed, or its state or its tools changed.",
	EventPull:        "`pull` is how far a model's download has come.",
	EventVault:       "The vault's state changed, or a key or a password was saved or deleted; `vault` holds the state.",
	EventHost:        "The paired host's state changed, or some of its events were missed; `host` holds the state. Read the list again, and any thread that lives there.",
	EventMove:        "`move` is how far the thread's move has come.",
}

// Event is the params of the notification "event".
type Event struct {
	Stream   string              `json:"stream" jsonschema:"Changes at each start of the engine."`
	Seq      int64               `json:"seq" jsonschema:"Counts from 1 within a stream. On a gap or a new stream, read the state again."`
	Thread   string              `json:"thread,omitempty"`
	Type     EventType           `json:"type"`
	Status   Status              `json:"status,omitempty"`
	State    *Thread             `json:"state,omitempty"`
	Message  *transcript.Message `json:"message,omitempty"`
	Delta    *Delta              `json:"delta,omitempty"`
	Source   string              `json:"source,omitempty"`
	Settings *Settings           `json:"settings,omitempty"`
	Progress *FolderProgress     `json:"progress,omitempty"`
	Pull     *Pull               `json:"pull,omitempty"`
	Vault    *Vault              `json:"vault,omitempty"`
	Host     *Host               `json:"host,omitempty"`
	Move     *MoveProgress       `json:"move,omitempty"`
	Run      *ScriptRun          `json:"run,omitempty"`
	Ending   *Ending             `json:"ending,omitempty" jsonschema:"With a state or a run that is news for a user who is not looking."`
}

// EndingStatus is the status of a thread whose turn has ended or asks, or of a saved script's run that did not succeed.
type EndingStatus string

// The statuses of an ending.
const (
	EndingIdle        EndingStatus = "idle"
	EndingWaiting     EndingStatus = "waiting"
	EndingStopped     EndingStatus = "stopped"
	EndingInterrupted EndingStatus = "interrupted"
	EndingFailed      EndingStatus = "failed"
	EndingUnknown     EndingStatus = "unknown"
	EndingMissed      EndingStatus = "missed"
)

// Ending is what a notification is made of.
type Ending struct {
	Thread string       `json:"thread"`
	Title  string       `json:"title" jsonschema:"The thread's, or the saved script's name."`
	Status EndingStatus `json:"status"`
	Text   string       `json:"text" jsonschema:"The start of the question, of why the turn did not finish, or of the last reply."`
}

// Delta is a piece of a streaming reply.
type Delta struct {
	Attempt   string `json:"attempt"`
	Index     int64  `json:"index" jsonschema:"Counts from 0 within the attempt. Skip one below the activity's deltas."`
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Rate      int64  `json:"rate,omitempty" jsonschema:"Tokens a second so far, estimated from the bytes. While a tool call streams, a delta holds only this."`
}
