package engine

import (
	"io"

	"bobbin/shared/internal/port"
)

// Ports is all that a host supplies.
type Ports struct {
	Disk Disk
	HTTP HTTP
	// App may be nil: threads then have only the file tools.
	App App
	// Tools are the app's own, which every thread is offered.
	Tools []Tool
	// Browsers, for a host with no App, has the page tools of a browser's threads run in that browser.
	Browsers Browsers
	// BrowserOwns, which may be nil, is Browsers.Owns for a host that has their threads and does not serve them now.
	BrowserOwns func(thread string) bool
	// Runner may be nil: threads then have no commands and no terminal.
	Runner Runner
	// Modules may be nil: threads then run no scripts.
	Modules Modules
	// Folders may be nil: no folder on disk can then be linked.
	Folders Folders
	// MCP may be nil: threads then use no MCP servers.
	MCP MCP
	// Room, which may be nil, gives the bytes that the Disk has free.
	Room func() (int64, error)
	// Clock defaults to the Go runtime's.
	Clock Clock
	// Random defaults to crypto/rand.
	Random io.Reader
	// Paused starts no step of any turn, for a host that only checks or copies threads.
	// A running thread goes on under the next engine that is not paused.
	Paused bool
	// Brief starts no scheduled run, for a host that may end before one would.
	Brief bool
}

type (
	// Disk is one flat folder that the engine owns alone.
	Disk = port.Disk
	// File is an open file of a Disk.
	File = port.File
	// HTTP sends a request once, and adds its secret.
	HTTP = port.HTTP
	// HTTPRequest is a request without its secret.
	HTTPRequest = port.HTTPRequest
	// HTTPResponse is a response whose body is still streaming.
	HTTPResponse = port.HTTPResponse
	// SecretHeader asks the host to add a connection's key.
	SecretHeader = port.SecretHeader
	// App runs the tools that live outside the engine.
	App = port.App
	// Browsers is what a host knows of its paired browsers.
	Browsers = port.Browsers
	// AppCall is one attempt at an App's tool.
	AppCall = port.AppCall
	// SharedTab is a tab, and the message that it was shared with.
	SharedTab = port.SharedTab
	// Runner runs shell commands in isolation.
	Runner = port.Runner
	// Copier is a Runner whose commands work on a copy of their files.
	Copier = port.Copier
	// Copy is a folder that holds a workspace's files.
	Copy = port.Copy
	// CopyEntry is what is at one path of a Copy.
	CopyEntry = port.CopyEntry
	// Unconfined is a Runner that may have no sandbox.
	Unconfined = port.Unconfined
	// Forwarder is a Copy whose command's ports can be reached.
	Forwarder = port.Forwarder
	// Command is one run of bash.
	Command = port.Command
	// Exit is how a command ended.
	Exit = port.Exit
	// TerminalInput is what a user typed, or a new size.
	TerminalInput = port.TerminalInput
	// Node is a file, folder or link that a command works on.
	Node = port.Node
	// NodeInfo describes a Node.
	NodeInfo = port.NodeInfo
	// NamedNode is an entry of a folder.
	NamedNode = port.NamedNode
	// Content is a Node that is open.
	Content = port.Content
	// Errno is a Node's error, with the number that Linux gives it.
	Errno = port.Errno //nolint:errname // As syscall.Errno.
	// Modules runs WebAssembly that has no authority.
	Modules = port.Modules
	// Module is a WASI command, or a script for QuickJS.
	Module = port.Module
	// Instance is a Module that is ready to run.
	Instance = port.Instance
	// Folders reaches the folders on disk that the user has chosen.
	Folders = port.Folders
	// Folder is one of them.
	Folder = port.Folder
	// FolderEntry is one name in a Folder.
	FolderEntry = port.FolderEntry
	// Stamp changes when a Folder's file does.
	Stamp = port.Stamp
	// MCP reaches MCP servers.
	MCP = port.MCP
	// MCPSession is a connection to one.
	MCPSession = port.MCPSession
	// MCPError says what is known of a request that gave no result.
	MCPError = port.MCPError
	// MCPFault is its kind.
	MCPFault = port.MCPFault
	// Clock tells the time and runs timers.
	Clock = port.Clock
	// Zoned is a Clock that knows the local time of any instant.
	Zoned = port.Zoned
)

// The faults that a host tells apart.
const (
	MCPUnauthorized = port.MCPUnauthorized
	MCPRefused      = port.MCPRefused
	MCPAnswered     = port.MCPAnswered
	MCPOversized    = port.MCPOversized
	MCPMalformed    = port.MCPMalformed
)

// The errors of a Node that a host may have to give or tell apart.
const (
	ErrNoEntry = port.ErrNoEntry
	ErrIO      = port.ErrIO
	ErrInvalid = port.ErrInvalid
)

var (
	// ErrDiskFull is wrapped by a Disk's errors when there is no room.
	ErrDiskFull = port.ErrDiskFull
	// ErrNoAccess is wrapped by a Folder's errors when the user must allow its use again.
	ErrNoAccess = port.ErrNoAccess
	// ErrChanged is wrapped by a Folder's errors when a file is not the one that its Stamp describes.
	ErrChanged = port.ErrChanged
	// ErrStackOverflow is wrapped by an Instance's error when the module has used up the host's stack.
	ErrStackOverflow = port.ErrStackOverflow
	// ErrNotSent is wrapped by HTTP's errors when the request never reached a server.
	ErrNotSent = port.ErrNotSent
	// ErrLocked is wrapped along with ErrNotSent when the request's key is in a locked vault.
	ErrLocked = port.ErrLocked
)
