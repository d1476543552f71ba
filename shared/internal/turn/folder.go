package turn

import "bobbin/shared/transcript"

// Synced is where a line stands with the linked folder. It goes back with a rewind, as the files do.
// It gives no access to a folder, and means nothing unless Link is that of the thread's present link.
type Synced struct {
	Link string `json:"link"`
	// Base is the root of the files that the workspace and the folder last both had.
	Base string `json:"base,omitempty"`
	// Applied is the line's newest revision that began to write to the folder.
	Applied int64 `json:"applied,omitempty"`
	// Writing holds from that revision until the writes are over. Target is what they make of Base.
	Writing bool   `json:"writing,omitempty"`
	Target  string `json:"target,omitempty"`
	// AtOnce is the way of writing that the model was last told of.
	AtOnce bool `json:"atOnce,omitempty"`
}

// FolderFailed holds a running turn because of its linked folder.
type FolderFailed struct {
	Cause  transcript.FailureKind
	Reason string
}

func (f FolderFailed) apply(d *decision) error {
	d.halt(Failed, f.Reason)
	d.State.Cause = f.Cause
	return nil
}
