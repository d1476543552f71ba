package api

// Every limit of the engine. Sizes are in bytes.
const (
	MaxStepBytes         = 32 << 20
	MaxPromptBytes       = 4 << 20
	MaxLineBytes         = 64 << 20
	MaxRevisions         = 1 << 20
	MaxIntents           = 8
	MaxQueued            = 32
	MaxFileBytes         = 64 << 20
	MaxFiles             = 50_000
	MaxObjectBytes       = 16 << 30
	MaxWorkspaceBytes    = 2 << 30
	MaxRangeBytes        = 4 << 20
	MaxUploadBytes       = 2 * MaxObjectBytes
	MaxTransfers         = 64
	MaxJSONDepth         = 200
	MaxPageSeconds       = 28
	MaxPageFileBytes     = 24 << 20
	MaxSelectionBytes    = 64 << 10
	MaxPathBytes         = 1024
	MaxNameBytes         = 512
	MaxCalls             = 1024
	MaxRefusalWaits      = 5
	MaxAttachments       = 16
	MaxImagePixels       = 50_000_000
	MaxInstructionBytes  = 32 << 10
	MaxAnswerBytes       = 16 << 10
	MaxPacks             = 64
	MaxPackBytes         = 32 << 20
	MaxPackFiles         = 2000
	MaxPackStateBytes    = 64 << 10
	MaxPackTurns         = 25
	MaxPackSeconds       = 5
	MaxTableCells        = 250_000
	MaxCommandSeconds    = 1800
	MaxCommandBytes      = 1 << 20
	MaxOutputBytes       = 8 << 20
	MaxJobsRunning       = 16
	MaxJobsKept          = 32
	MaxTaskDepth         = 2
	MaxTasksRunning      = 8
	MaxSubtasksRunning   = 3
	MaxTasksStarted      = 32
	MaxTaskPromptBytes   = 64 << 10
	MaxTaskFileBytes     = 256 << 20
	MaxScriptCalls       = 1024
	MaxScriptSeconds     = 300
	MaxScriptMemoryBytes = 256 << 20
	MaxScriptFileBytes   = 20 << 20
	MaxReturnBytes       = 1_000_000_000
	MaxDollars           = 1_000_000
)

// The limits of HTTP grants and saved scripts.
const (
	MaxHTTPGrants        = 64
	MaxHTTPRequestBytes  = 4 << 20
	MaxHTTPResponseBytes = 640 << 10
	MaxHTTPSeconds       = 60
	MaxSavedScripts      = 200
	MaxRunsKept          = 100
)

// The limits of MCP servers.
const (
	MaxMCPServers       = 32
	MaxMCPTools         = 1000
	MaxMCPConfigBytes   = 256 << 10
	MaxMCPArgumentBytes = 1 << 20
	MaxMCPResultBytes   = 8 << 20
	MaxMCPSeconds       = 3600
)

// Limits reports the limits through meta.get.
type Limits struct {
	StepBytes         int64 `json:"stepBytes" jsonschema:"One model request, reply or tool result."`
	PromptBytes       int64 `json:"promptBytes" jsonschema:"One message from the user."`
	LineBytes         int64 `json:"lineBytes" jsonschema:"One API request."`
	Revisions         int64 `json:"revisions" jsonschema:"Revisions in a thread."`
	Intents           int64 `json:"intents" jsonschema:"Intents in a proposal."`
	Queued            int64 `json:"queued" jsonschema:"Messages waiting to join a turn."`
	FileBytes         int64 `json:"fileBytes" jsonschema:"One file."`
	Files             int64 `json:"files" jsonschema:"Files in a workspace."`
	ObjectBytes       int64 `json:"objectBytes" jsonschema:"Stored file content in a thread, over all its revisions."`
	WorkspaceBytes    int64 `json:"workspaceBytes" jsonschema:"All files of a workspace."`
	RangeBytes        int64 `json:"rangeBytes" jsonschema:"One range of a file or bundle in the API."`
	UploadBytes       int64 `json:"uploadBytes" jsonschema:"One upload, and so one bundle to import."`
	Transfers         int64 `json:"transfers" jsonschema:"Uploads and unfinished downloads that are open at once."`
	JSONDepth         int64 `json:"jsonDepth" jsonschema:"Nesting of any JSON."`
	PageSeconds       int64 `json:"pageSeconds" jsonschema:"One page tool call, not counting the wait for an answer."`
	PageFileBytes     int64 `json:"pageFileBytes" jsonschema:"One download from a page, or all the uploads of one call."`
	SelectionBytes    int64 `json:"selectionBytes" jsonschema:"The selected text that goes with a message."`
	PathBytes         int64 `json:"pathBytes" jsonschema:"A workspace path."`
	NameBytes         int64 `json:"nameBytes" jsonschema:"A title, a model's name or an id that a client picks."`
	Calls             int64 `json:"calls" jsonschema:"Tool calls in one reply."`
	RefusalWaits      int64 `json:"refusalWaits" jsonschema:"Waits after a provider's refusals of one request."`
	Attachments       int64 `json:"attachments" jsonschema:"Files attached to one message."`
	ImagePixels       int64 `json:"imagePixels" jsonschema:"One image, before it is scaled down for a model."`
	InstructionBytes  int64 `json:"instructionBytes" jsonschema:"A saved prompt, or the standing instructions."`
	AnswerBytes       int64 `json:"answerBytes" jsonschema:"The answer to one question."`
	Packs             int64 `json:"packs" jsonschema:"Installed packs."`
	PackBytes         int64 `json:"packBytes" jsonschema:"All files of a pack, unpacked."`
	PackFiles         int64 `json:"packFiles" jsonschema:"Files in a pack."`
	PackStateBytes    int64 `json:"packStateBytes" jsonschema:"One pack's state in a thread, as JSON."`
	PackTurns         int64 `json:"packTurns" jsonschema:"The turns that packs ask for after one message."`
	PackSeconds       int64 `json:"packSeconds" jsonschema:"A pack's run time for one event."`
	TableCells        int64 `json:"tableCells" jsonschema:"The cells that tables.read returns."`
	CommandSeconds    int64 `json:"commandSeconds" jsonschema:"The run time of a command or a job."`
	CommandBytes      int64 `json:"commandBytes" jsonschema:"A command, or one write to a terminal."`
	OutputBytes       int64 `json:"outputBytes" jsonschema:"The output of a command or a job. One that writes more is ended."`
	JobsRunning       int64 `json:"jobsRunning" jsonschema:"Jobs that run at once in a thread."`
	JobsKept          int64 `json:"jobsKept" jsonschema:"Ended jobs that a thread lists."`
	TaskDepth         int64 `json:"taskDepth" jsonschema:"Levels of tasks below a thread."`
	TasksRunning      int64 `json:"tasksRunning" jsonschema:"Tasks of one thread that run at once."`
	SubtasksRunning   int64 `json:"subtasksRunning" jsonschema:"Tasks of one task that run at once."`
	TasksStarted      int64 `json:"tasksStarted" jsonschema:"Tasks that a thread starts between two messages from the user."`
	TaskPromptBytes   int64 `json:"taskPromptBytes" jsonschema:"A task's prompt."`
	TaskFileBytes     int64 `json:"taskFileBytes" jsonschema:"The files that a task is given."`
	ScriptCalls       int64 `json:"scriptCalls" jsonschema:"Calls by one script."`
	ScriptSeconds     int64 `json:"scriptSeconds" jsonschema:"The time that a script computes, and also the time that its timers wait."`
	ScriptMemoryBytes int64 `json:"scriptMemoryBytes" jsonschema:"A script's heap."`
	ScriptFileBytes   int64 `json:"scriptFileBytes" jsonschema:"A file that a script reads or writes whole."`
	ReturnBytes       int64 `json:"returnBytes" jsonschema:"A thread that is brought back to a browser, as it is stored."`
	Dollars           int64 `json:"dollars" jsonschema:"A limit on spend, or a price, in US dollars."`

	HTTPGrants        int64 `json:"httpGrants" jsonschema:"HTTP grants."`
	HTTPRequestBytes  int64 `json:"httpRequestBytes" jsonschema:"The body of a script's request."`
	HTTPResponseBytes int64 `json:"httpResponseBytes" jsonschema:"The body of a response to a script."`
	HTTPSeconds       int64 `json:"httpSeconds" jsonschema:"A script's request, to the end of its response."`
	SavedScripts      int64 `json:"savedScripts" jsonschema:"Saved scripts."`
	RunsKept          int64 `json:"runsKept" jsonschema:"The runs that a saved script lists."`

	MCPServers       int64 `json:"mcpServers" jsonschema:"MCP servers."`
	MCPTools         int64 `json:"mcpTools" jsonschema:"The tools of one MCP server."`
	MCPConfigBytes   int64 `json:"mcpConfigBytes" jsonschema:"The JSON that mcp.add takes."`
	MCPArgumentBytes int64 `json:"mcpArgumentBytes" jsonschema:"The arguments of an MCP call."`
	MCPResultBytes   int64 `json:"mcpResultBytes" jsonschema:"An MCP server's result, or its list of tools."`
	MCPSeconds       int64 `json:"mcpSeconds" jsonschema:"The longest time limit of an MCP call."`
}

// CurrentLimits lists the limits above.
func CurrentLimits() Limits {
	return Limits{
		StepBytes:         MaxStepBytes,
		PromptBytes:       MaxPromptBytes,
		LineBytes:         MaxLineBytes,
		Revisions:         MaxRevisions,
		Intents:           MaxIntents,
		Queued:            MaxQueued,
		FileBytes:         MaxFileBytes,
		Files:             MaxFiles,
		ObjectBytes:       MaxObjectBytes,
		WorkspaceBytes:    MaxWorkspaceBytes,
		RangeBytes:        MaxRangeBytes,
		UploadBytes:       MaxUploadBytes,
		Transfers:         MaxTransfers,
		JSONDepth:         MaxJSONDepth,
		PageSeconds:       MaxPageSeconds,
		PageFileBytes:     MaxPageFileBytes,
		SelectionBytes:    MaxSelectionBytes,
		PathBytes:         MaxPathBytes,
		NameBytes:         MaxNameBytes,
		Calls:             MaxCalls,
		RefusalWaits:      MaxRefusalWaits,
		Attachments:       MaxAttachments,
		ImagePixels:       MaxImagePixels,
		InstructionBytes:  MaxInstructionBytes,
		AnswerBytes:       MaxAnswerBytes,
		Packs:             MaxPacks,
		PackBytes:         MaxPackBytes,
		PackFiles:         MaxPackFiles,
		PackStateBytes:    MaxPackStateBytes,
		PackTurns:         MaxPackTurns,
		PackSeconds:       MaxPackSeconds,
		TableCells:        MaxTableCells,
		CommandSeconds:    MaxCommandSeconds,
		CommandBytes:      MaxCommandBytes,
		OutputBytes:       MaxOutputBytes,
		JobsRunning:       MaxJobsRunning,
		JobsKept:          MaxJobsKept,
		TaskDepth:         MaxTaskDepth,
		TasksRunning:      MaxTasksRunning,
		SubtasksRunning:   MaxSubtasksRunning,
		TasksStarted:      MaxTasksStarted,
		TaskPromptBytes:   MaxTaskPromptBytes,
		TaskFileBytes:     MaxTaskFileBytes,
		ScriptCalls:       MaxScriptCalls,
		ScriptSeconds:     MaxScriptSeconds,
		ScriptMemoryBytes: MaxScriptMemoryBytes,
		ScriptFileBytes:   MaxScriptFileBytes,
		ReturnBytes:       MaxReturnBytes,
		Dollars:           MaxDollars,

		HTTPGrants:        MaxHTTPGrants,
		HTTPRequestBytes:  MaxHTTPRequestBytes,
		HTTPResponseBytes: MaxHTTPResponseBytes,
		HTTPSeconds:       MaxHTTPSeconds,
		SavedScripts:      MaxSavedScripts,
		RunsKept:          MaxRunsKept,

		MCPServers:       MaxMCPServers,
		MCPTools:         MaxMCPTools,
		MCPConfigBytes:   MaxMCPConfigBytes,
		MCPArgumentBytes: MaxMCPArgumentBytes,
		MCPResultBytes:   MaxMCPResultBytes,
		MCPSeconds:       MaxMCPSeconds,
	}
}
