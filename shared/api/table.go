package api

import "bobbin/shared/transcript"

// The methods of API v1.
var (
	MetaGet     = define[Empty, Meta]("meta.get", "Describes the engine.", forRunner)
	SettingsGet = define[Empty, Settings]("settings.get", "Returns the settings.")
	SettingsSet = define[SettingsChange, Settings]("settings.set", "Changes the settings that are given, and returns them all.")

	ConnectionsPut    = define[Connection, Connection]("connections.put", "Saves a connection to a model server, and returns it with its URL tidied.", forBrowser)
	ConnectionsGet    = define[ConnectionRef, Connection]("connections.get", "Returns one connection.", forBrowser)
	ConnectionsList   = define[Empty, ConnectionList]("connections.list", "Lists the connections.", forBrowser)
	ConnectionsDelete = define[ConnectionRef, Empty]("connections.delete", "Forgets a connection; the host forgets its key. Its threads stay.", forBrowser)
	ConnectionsTest   = define[ModelRef, ModelDetail]("connections.test", "Sends the model a very short request, and finds out again what it lacks. The error says what is wrong.", slow, forBrowser)
	PresetsList       = define[Empty, PresetList]("presets.list", "Lists the well-known model servers.", forBrowser)
	ServersFind       = define[FindParams, ServerList]("servers.find", "Looks for model servers on this machine, for up to three seconds. It sends no key.", slow)

	ModelsList  = define[ModelsParams, ModelList]("models.list", "Asks a connection's server for its models, and returns a page of them by id.", slow, forBrowser)
	ModelsGet   = define[ModelParams, ModelDetail]("models.get", "Returns all that is known of a model.", slow, forBrowser)
	ModelsSet   = define[OverrideParams, ModelDetail]("models.set", "Replaces a model's override. A field that is left out is no longer overridden.", forBrowser)
	PullsStart  = define[ModelRef, Pull]("pulls.start", "Has Ollama download a model, unless it already is. Events of the type `pull` follow.")
	PullsCancel = define[ModelRef, Empty]("pulls.cancel", "Ends a download, and takes it off the list.")
	PullsList   = define[Empty, PullList]("pulls.list", "Lists the downloads since the engine started.")

	PromptsPut    = define[Prompt, Prompt]("prompts.put", "Saves a system prompt. Threads that name it use the new text from their next request.")
	PromptsList   = define[Empty, PromptList]("prompts.list", "Lists the saved prompts.")
	PromptsDelete = define[PromptRef, Empty]("prompts.delete", "Deletes a prompt. Threads that name it go on without it.")

	SpendGet  = define[SpendParams, SpendReport]("spend.get", "Totals the tokens and cost of model requests.")
	SpendList = define[LedgerParams, LedgerPage]("spend.list", "Lists model requests with their cost, newest first.")

	KeysPut    = define[KeyParams, Empty]("keys.put", "Saves a connection's key, for the origin that the connection has now.", byHost, forBrowser)
	KeysDelete = define[ConnectionRef, Empty]("keys.delete", "Forgets a connection's key.", byHost, forBrowser)
	KeysList   = define[Empty, KeyList]("keys.list", "Says which connections have a key. No method returns a key.", byHost, forBrowser)

	VaultStatus           = define[Empty, Vault]("vault.status", "Says whether the keys are behind a passphrase, and whether they are locked.", byHost)
	VaultSetPassphrase    = define[NewPassphraseParams, Vault]("vault.setPassphrase", "Sets or changes the passphrase, and leaves the vault unlocked.", byHost)
	VaultRemovePassphrase = define[PassphraseParams, Vault]("vault.removePassphrase", "Puts the keys back under the device key.", byHost)
	VaultUnlock           = define[PassphraseParams, Vault]("vault.unlock", "Opens the vault until it is locked or the engine stops. A wrong passphrase is `unauthorized`.", byHost)
	VaultLock             = define[Empty, Vault]("vault.lock", "Locks the vault. A request that has been sent goes on.", byHost)
	VaultReset            = define[Empty, Vault]("vault.reset", "Forgets every saved key and password, and the passphrase, which it does not ask for. Connections and threads stay.", byHost)

	SitesBlock    = define[SiteRef, Settings]("sites.block", "Keeps every page tool from a site, for reading too.")
	SitesUnblock  = define[SiteRef, Settings]("sites.unblock", "Takes a site off the blocked list.")
	SitesRevoke   = define[transcript.Grant, Settings]("sites.revoke", "Withdraws what the user allowed always.")
	SecretsPut    = define[SecretParams, Empty]("secrets.put", "Saves a password for a site, in a browser's vault. The model can type it by name, and never sees it.", byHost)
	SecretsDelete = define[Secret, Empty]("secrets.delete", "Forgets a saved password.", byHost)
	SecretsList   = define[Empty, SecretList]("secrets.list", "Lists the saved passwords' names and origins. No method returns one.", byHost)

	ThreadsCreate = define[CreateParams, Thread]("threads.create", "Starts an empty thread.", forBrowser)
	ThreadsGet    = define[ThreadRef, Thread]("threads.get", "Returns a thread's present state.", forBrowser)
	ThreadsList   = define[Empty, ThreadList]("threads.list", "Lists every thread: pinned ones first, then the most recently changed.", forBrowser)
	ThreadsUpdate = define[UpdateParams, Thread]("threads.update", "Renames or pins a thread, or changes the model of its later requests.", forBrowser)
	ThreadsDelete = define[ThreadRef, Empty]("threads.delete", "Stops a thread and deletes it with its files, for good.", forBrowser)
	ThreadsRewind = define[RewindParams, Thread]("threads.rewind", "Moves the head to any revision of any line, transcript and files together, and cancels what runs. Nothing outside the thread is undone.", forBrowser)
	ThreadsLines  = define[ThreadRef, LineList]("threads.lines", "Lists the lines that rewinds have left, newest first.", forBrowser)
	ThreadsFork   = define[ForkParams, Thread]("threads.fork", "Copies the line up to a revision into a new thread, at rest.", slow, forBrowser)
	ThreadsSearch = define[SearchParams, SearchHits]("threads.search", "Searches the titles and the current lines of all threads.")
	ThreadsPrune  = define[PruneParams, Pruned]("threads.prune", "Frees what no line of a thread at rest reaches.", slow, forBrowser)

	TurnSend     = define[SendParams, Thread]("turn.send", "Starts a turn, or steers the one that runs. Returns once the message is durable. It declines an open question, and continues past an unknown step.", forBrowser)
	TurnEdit     = define[EditParams, Thread]("turn.edit", "Rewinds to just before one of the user's messages and sends another in its place, in one step.", forBrowser)
	TurnStop     = define[ThreadRef, Thread]("turn.stop", "Cancels what runs. Every call gets a result, and queued messages stay queued.", forBrowser)
	TurnRetry    = define[ResumeParams, Thread]("turn.retry", "Sends the unknown or failed attempt once more, as a new one.", forBrowser)
	TurnContinue = define[ResumeParams, Thread]("turn.continue", "Goes on without repeating a tool call: the model is told what is unknown.", forBrowser)
	TurnTakeBack = define[TakeBackParams, TakenBack]("turn.takeBack", "Withdraws a queued message. With none queued, it rewinds the unfinished turn, files included.", forBrowser)
	TurnAnswer   = define[AnswerParams, Thread]("turn.answer", "Answers the thread's question. Allowing a switch question turns those switches on.", forBrowser)

	MessagesList = define[MessagesParams, MessagePage]("messages.list", "Returns the newest page of the current line, oldest first.", forBrowser)

	FilesList   = define[FilesParams, FilePage]("files.list", "Lists the workspace's files by path.", forBrowser)
	FilesStat   = define[StatParams, FileStats]("files.stat", "Describes the files at some paths, and names the present version of the workspace.", forBrowser)
	FilesRead   = define[ReadParams, FileRange]("files.read", "Reads one range of a file.", forBrowser)
	FilesWrite  = define[WriteParams, FileInfo]("files.write", "Creates or replaces a file, as a new revision. The model is told of this, as of every change that follows, with its next request.", forBrowser)
	FilesDelete = define[DeleteParams, Revised]("files.delete", "Deletes a file or a folder, as a new revision.", forBrowser)

	FilesAdd      = define[AddParams, Added]("files.add", "Adds an upload as a new file or folder, never over another.", slow, forBrowser)
	FilesRename   = define[RenameParams, Renamed]("files.rename", "Moves a file or a folder.", forBrowser)
	FilesUndo     = define[UndoParams, Revised]("files.undo", "Takes back what one revision did to the files, as a new one. A file that has changed since is a conflict.", forBrowser)
	FilesChildren = define[ChildrenParams, ChildrenPage]("files.children", "Lists what lies directly in a folder.", forBrowser)
	FilesFind     = define[FindFilesParams, FoundFiles]("files.find", "Searches the paths of the files.", forBrowser)
	FilesZip      = define[ZipParams, Download]("files.zip", "Starts a download of the files as they are now, with their modes, links and empty folders.", forBrowser)
	FilesDiff     = define[DiffParams, Diff]("files.diff", "Compares two versions of a file line by line.", forBrowser)
	ChangesList   = define[ChangesParams, ChangePage]("changes.list", "Lists the files that a turn's tools and commands changed, by path. What the user saved meanwhile is left out.", forBrowser)
	ChangesRevert = define[RevertParams, Revised]("changes.revert", "Puts a turn's files back as they were before it, as a new revision. The messages stay.", forBrowser)

	FolderLinkTo  = define[LinkParams, Thread]("folder.link", "Links a folder on disk that the host has, and reads it in. If it cannot be read, it is not linked.", slow)
	FolderUpdate  = define[FolderUpdateParams, Thread]("folder.update", "Chooses whether changes are written at once, those that wait included.")
	FolderUnlink  = define[ThreadRef, Thread]("folder.unlink", "Ends the link. The workspace and the folder both stay as they are.")
	FolderGet     = define[FolderParams, FolderState]("folder.get", "Lists the changes that are not on disk, and what a rewind has left there. It changes nothing.", slow)
	FolderRefresh = define[ThreadRef, Empty]("folder.refresh", "Takes the folder's changes into the workspace, as is done before each turn.", slow)
	FolderDiff    = define[FolderDiffParams, Diff]("folder.diff", "Compares a changed file's version on disk with the workspace's.", slow)
	FolderApply   = define[ApplyParams, Applied]("folder.apply", "Writes changes to the folder, but none that is a conflict. One that was cut off is finished by the next.", slow)
	FolderResolve = define[ResolveParams, Applied]("folder.resolve", "Gives both sides one side's version of a changed file.", slow)
	FolderUndo    = define[FolderUndoParams, Applied]("folder.undo", "Takes back on disk what was applied on the line that a rewind left, but for files that have changed since.", slow)

	TablesRead    = define[TableParams, Table]("tables.read", "Reads CSV, TSV or one sheet of a workbook.", slow, forBrowser)
	TablesExport  = define[TableExportParams, Download]("tables.export", "Starts a download of a table as .xlsx. The last range's warning says what was assumed about its numbers.", slow, forBrowser)
	DocumentsRead = define[DocumentParams, Document]("documents.read", "Reads the text of a Word document.", slow, forBrowser)

	JobsList      = define[ThreadRef, JobList]("jobs.list", "Lists a thread's background commands, newest first.", forBrowser)
	JobsStop      = define[JobRef, Job]("jobs.stop", "Ends a job with all that it started. Its changes are kept aside.", slow, forBrowser)
	JobsForward   = define[ForwardParams, Job]("jobs.forward", "Offers one port of a job in a sandbox on that computer's loopback, until the job ends.", slow, forBrowser)
	OutputRead    = define[OutputParams, Output]("output.read", "Reads what a command has written. The event `output` says when there is more.", forBrowser)
	TerminalOpen  = define[TerminalParams, Terminal]("terminal.open", "Starts a shell on the thread's files, or resizes the one that is open. Its changes are saved at each prompt.", forBrowser)
	TerminalType  = define[TerminalWrite, Empty]("terminal.write", "Types into the thread's terminal.", forBrowser)
	TerminalClose = define[ThreadRef, Empty]("terminal.close", "Ends the thread's terminal. The changes of a command that is running there are kept aside.", slow, forBrowser)
	AsidesList    = define[ThreadRef, AsideList]("asides.list", "Lists the newest changes that are kept aside.", forBrowser)
	AsidesApply   = define[ApplyAsideParams, Thread]("asides.apply", "Makes changes that were kept aside, as a new revision.", forBrowser)
	AsidesDiscard = define[AsideRef, Thread]("asides.discard", "Forgets changes that were kept aside, for good.", forBrowser)

	SandboxGet = define[Empty, Sandbox]("sandbox.get", "Says whether the companion has a sandbox, and what its commands are granted.", byHost)
	SandboxSet = define[SandboxChange, Sandbox]("sandbox.set", "Changes the grants and limits that are given, for the commands that start from now on.", byHost)

	ThreadsExport  = define[ExportParams, Download]("threads.export", "Starts a download of a thread, as a bundle or as Markdown.", forBrowser)
	ThreadsImport  = define[ImportParams, Thread]("threads.import", "Checks an uploaded bundle and makes it a new thread, at rest.", slow, forBrowser)
	TransfersWrite = define[TransferWrite, Upload]("transfers.write", "Adds a range to an upload, for files.write or threads.import.", forBrowser)
	TransfersRead  = define[TransferRead, TransferRange]("transfers.read", "Reads the next range of a download. The last range can be asked for again.", slow, forBrowser)
	TransfersClose = define[TransferRef, Empty]("transfers.close", "Ends an upload or a download. One that lies idle for ten minutes ends by itself.", forBrowser)

	PagesTake   = define[PageTake, PageCall]("pages.take", "Gives a host's page call to the thread's browser. One that is over, or has another taker, is a conflict.", forBrowser)
	PagesHold   = define[PageTake, PageHold]("pages.hold", "Tells the host that the browser is at work on a call, and waits up to 3 seconds for it to be stopped. After 10 seconds with none, the host gives the call up.", slow, forBrowser)
	PagesReport = define[PageReport, Empty]("pages.report", "Gives the host a page call's result.", forBrowser)
	PagesAllow  = define[QuestionRef, Thread]("pages.allow", "Tells the host that the user has allowed a `paired` question. It grants nothing: the browser asks again unless it has the answer itself.", forBrowser)

	StorageUsage = define[Empty, Usage]("storage.usage", "Reports the disk space of each thread.")
	StorageCheck = define[CheckParams, CheckReport]("storage.check", "Verifies stored threads, down to the digest of every chunk.", slow)
)
