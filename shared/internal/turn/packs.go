package turn

import (
	"cmp"
	"slices"

	"bobbin/shared/transcript"
)

// Packs is what a revision knows of packs.
type Packs struct {
	// Loaded names a pack, and grants nothing: it counts only where the user has enabled one of that name.
	Loaded []string `json:"loaded,omitempty"`
	// States is the root of the tree that holds their states.
	States string `json:"states,omitempty"`
	// Due holds those that have yet to hear that the model has finished.
	Due []string `json:"due,omitempty"`
	// Turns counts those that they have asked for since the user's last message.
	Turns int `json:"turns,omitempty"`
}

// With loads a pack. Past so many, the one that was loaded first goes.
func (p Packs) With(name string, most int) Packs {
	if !slices.Contains(p.Loaded, name) {
		p.Loaded = slices.Concat(p.Loaded[max(len(p.Loaded)+1-most, 0):], []string{name})
	}
	return p
}

// Without unloads a pack, and keeps its state.
func (p Packs) Without(name string) Packs {
	p.Loaded = without(p.Loaded, name)
	return p
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}

// PackTold withdraws a model request that has not been made, so that a pack's instructions join before it.
type PackTold struct {
	Note      transcript.Message
	Workspace string
}

func (p PackTold) apply(d *decision) error {
	d.out.Close, d.Workspace = CloseFirst, p.Workspace
	d.add(p.Note)
	return nil
}

// PackHeard is what the first pack that is due made of the turn's end.
type PackHeard struct {
	Attempt  string
	States   string
	Question *transcript.Question
	Progress *transcript.Progress
	// Note, if set, says that it failed or asks for another turn.
	Note *transcript.Message
}

func (p PackHeard) apply(d *decision) error {
	state := &d.State
	d.out.Close = CloseFirst
	state.Packs.States, state.Progress = cmp.Or(p.States, state.Packs.States), cmp.Or(p.Progress, state.Progress)
	if p.Question != nil {
		d.ask(*p.Question, p.Attempt)
		return nil
	}
	state.Answers, state.Packs.Due = nil, state.Packs.Due[min(1, len(state.Packs.Due)):]
	if p.Note != nil {
		d.add(*p.Note)
	}
	if p.Note != nil && p.Note.Pack.Kind == transcript.PackTurn {
		state.Owed, state.Packs.Due = true, nil
		state.Packs.Turns++
	} else if len(state.Packs.Due) == 0 {
		state.First, state.Request = 0, 0
	}
	return nil
}

// passOverPacks lets a user's message go before what packs have to say to a turn that the model has finished.
func (d *decision) passOverPacks() {
	state := &d.State
	if len(state.Packs.Due) > 0 {
		state.First, state.Request, state.Answers = 0, 0, nil
	}
	state.Packs.Due, state.Packs.Turns = nil, 0
}
