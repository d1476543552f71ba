package api

// Place is one side of a pairing.
type Place string

// The places.
const (
	PlaceBrowser Place = "browser"
	PlaceHost    Place = "host"
)

// MoveParams are the params of threads.move and threads.checkMove.
type MoveParams struct {
	Thread      string `json:"thread"`
	To          Place  `json:"to"`
	WaitForJobs bool   `json:"waitForJobs,omitempty" jsonschema:"Let running jobs and tasks end by themselves. By default they are stopped, and their changes kept aside."`
}

// ObstacleKind is the stable part of an Obstacle.
type ObstacleKind string

// The kinds of obstacle.
const (
	// ObstacleConnection is a connection that the destination lacks, or has for another server.
	ObstacleConnection ObstacleKind = "connection"
	// ObstacleSize is a thread that is too large for a browser.
	ObstacleSize ObstacleKind = "size"
	// ObstacleRoom is a destination whose disk is too full.
	ObstacleRoom ObstacleKind = "room"
	// ObstacleFolder is a linked folder.
	ObstacleFolder ObstacleKind = "folder"
	// ObstacleTask is a thread that is a task of another.
	ObstacleTask ObstacleKind = "task"
	// ObstacleAgent is a thread whose calls another agent makes.
	ObstacleAgent ObstacleKind = "agent"
	// ObstacleStore is a thread that is damaged, or cannot be written now.
	ObstacleStore ObstacleKind = "store"
)

// Obstacle is something that keeps a thread from moving.
type Obstacle struct {
	Kind    ObstacleKind `json:"kind"`
	Message string       `json:"message" jsonschema:"Names the cause and the next step."`
}

// MoveNeeds is what a thread needs of its destination.
type MoveNeeds struct {
	Bytes      int64  `json:"bytes" jsonschema:"The thread's size as it is stored."`
	Connection string `json:"connection,omitempty"`
	Server     string `json:"server,omitempty" jsonschema:"The connection's URL at the source."`
	Model      string `json:"model,omitempty"`

	Packs []PackVersion `json:"packs,omitempty" jsonschema:"The packs that it uses."`
}

// MoveCheck is what a move would meet.
type MoveCheck struct {
	MoveNeeds
	Obstacles []Obstacle `json:"obstacles" jsonschema:"Empty if the thread can move."`
	Underway  bool       `json:"underway,omitempty" jsonschema:"A step of the turn is running, and is awaited."`
	Jobs      int        `json:"jobs,omitempty" jsonschema:"Running jobs, which are stopped or awaited."`
	Tasks     int        `json:"tasks,omitempty" jsonschema:"Running tasks, which are stopped or awaited as the jobs are."`
	Terminal  bool       `json:"terminal,omitempty" jsonschema:"The terminal is open, and is closed."`
	NoKey     bool       `json:"noKey,omitempty" jsonschema:"The host has the connection, but no key for it. That stops no move, as some servers need none."`

	LackedPacks []string `json:"lackedPacks,omitempty" jsonschema:"Those of its packs that the destination has not enabled, or has in another version. That stops no move."`
}

// MoveLacks is the result of moves.assess.
type MoveLacks struct {
	Obstacles []Obstacle `json:"obstacles"`
	Packs     []string   `json:"packs,omitempty"`
}

// MoveStep is how far a move has come.
type MoveStep string

// The steps, in order. A move ends with MoveDone or MoveRolledBack.
const (
	// MoveWaiting awaits the running step, and ends or awaits the jobs and the terminal.
	MoveWaiting  MoveStep = "waiting"
	MoveSending  MoveStep = "sending"
	MoveChecking MoveStep = "checking"
	// MoveSwitching seals one copy and activates the other. It goes on by itself once a host that is away is back.
	MoveSwitching  MoveStep = "switching"
	MoveDone       MoveStep = "done"
	MoveRolledBack MoveStep = "rolledBack"
)

// MoveProgress describes a move.
type MoveProgress struct {
	Thread string   `json:"thread"`
	To     Place    `json:"to"`
	Step   MoveStep `json:"step"`
	Bytes  int64    `json:"bytes,omitempty" jsonschema:"Sent so far."`
	Total  int64    `json:"total,omitempty" jsonschema:"An estimate, never below bytes."`
	Reason string   `json:"reason,omitempty" jsonschema:"Why it was rolled back, or cannot go on now."`
}

// MoveRef names one move, for one of its steps.
type MoveRef struct {
	Thread string `json:"thread"`
	Move   string `json:"move" jsonschema:"A new id, of up to 64 lower-case letters and digits."`
	Store  string `json:"store" jsonschema:"From meta.get. Any other store refuses the step, as it cannot know the move's outcome."`
}

// FreezeParams are the params of moves.freeze.
type FreezeParams struct {
	MoveRef
	WaitForJobs bool `json:"waitForJobs,omitempty"`
}

// Frozen is the result of moves.freeze.
type Frozen struct {
	Head int64 `json:"head" jsonschema:"The revision that it is frozen at, or 0 while something still runs: ask again."`
}

// StageParams are the params of moves.stage.
type StageParams struct {
	MoveRef
	Transfer string `json:"transfer" jsonschema:"The upload that holds the move's bundle. The call ends it."`
}

// MoveOutcome is how a move ended. Its destination decides that once, and records it for good.
type MoveOutcome string

// The outcomes.
const (
	MoveActivated MoveOutcome = "activated"
	MoveGivenUp   MoveOutcome = "givenUp"
)

// MoveVerdict is the destination's word on a move.
type MoveVerdict struct {
	Outcome MoveOutcome `json:"outcome"`
}

// FinishParams are the params of moves.finish.
type FinishParams struct {
	MoveRef
	MoveVerdict
}
