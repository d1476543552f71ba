package turn

import (
	"slices"
	"strings"

	"bobbin/shared/transcript"
)

// Every revision stores the notes that wait, so they are few and short.
const (
	maxNotes     = 12
	maxNoteBytes = 600
	droppedNotes = "More happened than is listed here. Check the files before you rely on them."
)

// Noting is the state with one more thing that the model must learn with its next request,
// such as a change of files that it did not make. A note that already waits is not repeated.
func (s State) Noting(note string) State {
	note = transcript.Clip(note, maxNoteBytes)
	s.Notes = append(slices.DeleteFunc(slices.Clone(s.Notes), func(old string) bool { return old == note }), note)
	if len(s.Notes) > maxNotes {
		s.Notes = s.Notes[len(s.Notes)-maxNotes:]
		s.Notes[0] = droppedNotes
	}
	return s
}

// Untold holds the paths of changes whose notes still wait.
type Untold struct {
	Paths []string `json:"paths,omitempty"`
	// Many stands for more paths than a state holds, so any file may be among them.
	Many bool `json:"many,omitempty"`
}

// Has reports whether the file at a clean path may have changed.
func (u Untold) Has(path string) bool { return u.Many || slices.Contains(u.Paths, path) }

// With adds a clean path.
func (u Untold) With(path string) Untold {
	switch {
	case u.Has(path):
		return u
	case len(u.Paths) == maxNotes:
		return Untold{Many: true}
	}
	return Untold{Paths: append(slices.Clone(u.Paths), path)}
}

// tellNotes runs just before a request. Any earlier, a note could land between a request and its reply.
func (d *decision) tellNotes() {
	if notes := d.State.Notes; len(notes) > 0 && d.State.Draft == nil {
		d.add(transcript.Message{Role: transcript.RoleNote, Blocks: transcript.TextBlocks(strings.Join(notes, "\n"))})
		d.State.Notes, d.State.Untold = nil, Untold{}
	}
}
