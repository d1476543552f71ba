// Package tools holds what a model can call: one file for each tool, with its
// schema, description and behaviour.
package tools

import (
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// Tool has at most one of Local and Outside. Both take the arguments as the model
// wrote them, and report a model's mistakes as an error outcome.
type Tool struct {
	Spec transcript.ToolSpec
	// Local touches only the store, so it runs inside a transaction and needs no
	// attempt. Its error is a failure of the store, which undoes the transaction.
	Local func(files *Files, arguments string) (transcript.Report, error)
	// Outside acts on the world, under a durable attempt.
	Outside func(app App, arguments string) transcript.Report
	// Stepwise means that Outside runs steps with the keys "0", "1" and so on.
	// The one that is due can then be reserved in the same flush as the call.
	Stepwise bool
	// NeedsRunner marks a tool with neither: the engine carries it out, through the Runner port.
	NeedsRunner bool
	// NeedsModules is the same for the Modules port.
	NeedsModules bool
}

// Files is what a local tool works on.
type Files struct {
	// Tree is the workspace. A tool that changes it puts the new tree here.
	Tree workspace.Tree
	// Budget is the most bytes of text that the model can take in one result.
	Budget int
	// Untold, if set, reports whether the user may have changed a file since the model last heard.
	Untold func(path string) bool
	// Answer is the user's answer to the call's question, as JSON.
	Answer []byte
}

// App is an outside tool's way to the host's executor.
type App interface {
	// Call performs the tool call's own attempt, so it can be used once.
	Call(name string, args any) transcript.Report
	// Step performs a nested attempt. If this tool call is being run again, after a
	// question or by Retry, a step whose key already succeeded gives its stored report.
	Step(key, name string, args any) transcript.Report
	// Load reads a workspace file, for as long as the call's files stay within api.MaxPageFileBytes.
	Load(path string) ([]byte, error)
	// Budget is the most bytes of text that the model can take in one result.
	Budget() int
}
