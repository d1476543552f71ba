package api

// SavedScript is the source of a code call that worked, kept to be run again.
type SavedScript struct {
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	Thread   string     `json:"thread" jsonschema:"Where it runs. If that has been deleted, the next run makes another."`
	Saved    int64      `json:"saved" jsonschema:"Unix milliseconds."`
	Source   string     `json:"source,omitempty" jsonschema:"Only from scripts.get."`
	Schedule *Schedule  `json:"schedule,omitempty"`
	Next     int64      `json:"next,omitempty" jsonschema:"When its next run is due, in Unix milliseconds. One that waits for the thread is in the past."`
	Last     *ScriptRun `json:"last,omitempty"`
}

// Schedule has either Every or At.
type Schedule struct {
	Every int64    `json:"every,omitempty" jsonschema:"Minutes from one run to the next, whatever the time zone does."`
	From  int64    `json:"from,omitempty" jsonschema:"With every: the time of the first run, in Unix milliseconds. By default, one interval from now."`
	At    string   `json:"at,omitempty" jsonschema:"A time of day such as 09:30, in the engine's time zone as it is on that day."`
	Days  []string `json:"days,omitempty" jsonschema:"With at: any of mon, tue, wed, thu, fri, sat and sun. Absent for every day."`
}

// RunStatus is how a run of a saved script stands.
type RunStatus string

// The statuses of a run. All but the first two are final.
const (
	RunRunning RunStatus = "running"
	RunWaiting RunStatus = "waiting"
	RunDone    RunStatus = "done"
	RunFailed  RunStatus = "failed"
	RunStopped RunStatus = "stopped"
	// RunUnknown was cut off, or made a call whose outcome is unknown.
	RunUnknown RunStatus = "unknown"
	// RunMissed never began.
	RunMissed RunStatus = "missed"
)

// ScriptRun is one run of a saved script, or several in a row that were missed for one reason.
type ScriptRun struct {
	Script    string    `json:"script"`
	Name      string    `json:"name" jsonschema:"The script's, at the time."`
	Number    int64     `json:"number" jsonschema:"From 1."`
	Status    RunStatus `json:"status"`
	Time      int64     `json:"time" jsonschema:"When it began, or when the first that was missed was due, in Unix milliseconds."`
	Scheduled bool      `json:"scheduled,omitempty"`
	Missed    int64     `json:"missed,omitempty" jsonschema:"How many runs were missed."`
	Thread    string    `json:"thread"`
	Message   int64     `json:"message,omitempty" jsonschema:"The note that begins it in the thread. Its call and the result follow."`
	Text      string    `json:"text,omitempty" jsonschema:"The start of its result, its question, or why it was missed."`
}

// SaveParams are the params of scripts.save.
type SaveParams struct {
	Name    string `json:"name"`
	Thread  string `json:"thread"`
	Message int64  `json:"message,omitempty" jsonschema:"The id of the code call's result. By default, the newest that succeeded."`
	Replace bool   `json:"replace,omitempty" jsonschema:"Takes the place of a script with this name, whose schedule and runs stay."`
}

// ScriptRef names a saved script.
type ScriptRef struct {
	Script string `json:"script"`
}

// ScriptList is the result of scripts.list.
type ScriptList struct {
	Scripts []SavedScript `json:"scripts"`
}

// RenameScriptParams are the params of scripts.rename.
type RenameScriptParams struct {
	Script string `json:"script"`
	Name   string `json:"name"`
}

// ScheduleParams are the params of scripts.schedule.
type ScheduleParams struct {
	Script   string    `json:"script"`
	Schedule *Schedule `json:"schedule,omitempty" jsonschema:"Absent for none."`
}

// RunList is the result of scripts.runs.
type RunList struct {
	Runs []ScriptRun `json:"runs"`
}
