package pack

import (
	"bytes"
	"encoding/json"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
)

// A thread's packs keep their states in a tree beside its workspace, each as a file under the pack's name.
// So a revision holds only a root, and an unchanged state costs nothing.

var noState = json.RawMessage("null")

// State reads a pack's state. A bundle can bring any bytes, and what no runtime could have left counts as none.
func State(states workspace.Tree, name string) (json.RawMessage, error) {
	entry, err := states.Entry(name)
	if err != nil || entry == nil || !entry.Mode.IsRegular() || entry.Size > api.MaxPackStateBytes {
		return noState, err
	}
	state, err := io.ReadAll(io.NewSectionReader(states.Reader(*entry), 0, entry.Size))
	if err != nil || !json.Valid(state) {
		return noState, err
	}
	return state, nil
}

// WithState replaces a pack's state.
func WithState(states workspace.Tree, name string, state json.RawMessage) (workspace.Tree, error) {
	stored, err := states.Store(workspace.DefaultMode, bytes.NewReader(state))
	if err != nil {
		return states, err
	}
	return states.Force([]workspace.Change{{Path: name, After: &stored}})
}
