package engine

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/schedule"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.ScriptsSave, inTurn((*savedScripts).save))
	handle(api.ScriptsList, inTurn((*savedScripts).list))
	handle(api.ScriptsGet, inTurn((*savedScripts).get))
	handle(api.ScriptsRename, inTurn((*savedScripts).rename))
	handle(api.ScriptsSchedule, inTurn((*savedScripts).schedule))
	handle(api.ScriptsRun, inTurn((*savedScripts).run))
	handle(api.ScriptsRuns, inTurn((*savedScripts).runs))
	handle(api.ScriptsDelete, inTurn((*savedScripts).delete))
}

// inTurn runs a method on scripts that are up to date, with nothing else changing them.
func inTurn[P, R any](run func(*savedScripts, P) (R, error)) func(*Engine, context.Context, P) (R, error) {
	return func(e *Engine, _ context.Context, params P) (R, error) {
		<-e.recovered
		e.saved.mu.Lock()
		defer e.saved.mu.Unlock()
		e.saved.tend()
		return run(&e.saved, params)
	}
}

func (s *savedScripts) find(id string) (store.Script, error) {
	all, err := s.host.Scripts()
	if at := slices.IndexFunc(all, func(script store.Script) bool { return script.ID == id }); at >= 0 {
		return all[at], err
	} else if err == nil {
		err = api.Errorf(api.NotFound, "There is no saved script %.80q. Use an id from scripts.list.", id)
	}
	return store.Script{}, err
}

// named tidies a name, and gives the script that has it, or else one with no id.
func (s *savedScripts) named(typed string) (script store.Script, count int, err error) {
	name := norm.NFC.String(plaintext.OneLine(transcript.Clip(typed, 8*api.MaxNameBytes)))
	if err := checkName("name", name); err != nil {
		return script, 0, err
	}
	all, err := s.host.Scripts()
	if at := slices.IndexFunc(all, func(script store.Script) bool { return strings.EqualFold(script.Name, name) }); at >= 0 {
		script = all[at]
	}
	script.Name = name
	return script, len(all), err
}

func (s *savedScripts) save(params api.SaveParams) (none api.SavedScript, _ error) {
	script, count, err := s.named(params.Name)
	switch {
	case err != nil:
	case s.remote.has(params.Thread):
		err = api.Errorf(api.Conflict, "This thread lives on the host. Save the script there, with `bobbin script save` or in its web app.")
	case script.ID != "" && !params.Replace:
		err = api.Errorf(api.Conflict, "There is a saved script called %.80q already. Choose another name, or replace it.", script.Name)
	case script.ID == "" && count >= api.MaxSavedScripts:
		err = api.Errorf(api.Limit, "There are %d saved scripts already, which is the limit. Delete one first.", count)
	case script.ID == "":
		script.ID, err = s.newID()
	}
	if err != nil {
		return none, err
	}
	var arguments string
	if err := s.withThread(params.Thread, func(t *thread) (err error) {
		arguments, err = t.scriptThatWorked(params.Message)
		return err
	}); err != nil {
		return none, err
	}
	// A task takes no turn after its own, so its script runs in the user's thread.
	script.Thread, script.Saved = api.RootOf(params.Thread), s.now()
	err = s.withThread(script.Thread, func(t *thread) error {
		at, err := t.store.Position()
		info := at.Info
		script.Successor = store.Info{Connection: info.Connection, Model: info.Model, SpendLimit: info.SpendLimit, Sites: info.Sites}
		return err
	})
	if err == nil {
		err = s.host.PutScript(script, arguments)
	}
	return s.changed(script, err)
}

func (s *savedScripts) changed(script store.Script, err error) (api.SavedScript, error) {
	if s.announce(api.EventScripts, err) != nil {
		return api.SavedScript{}, err
	}
	return s.describe(script)
}

func (s *savedScripts) describe(script store.Script) (api.SavedScript, error) {
	view := api.SavedScript{ID: script.ID, Name: script.Name, Thread: script.Thread, Saved: script.Saved, Schedule: script.Schedule}
	if script.Schedule != nil {
		view.Next = s.plan(script).Time(script.Slot).UnixMilli()
	}
	last, err := s.host.Runs(script.ID, 1)
	if len(last) > 0 {
		view.Last = &last[0]
	}
	return view, err
}

func (s *savedScripts) list(api.Empty) (api.ScriptList, error) {
	all, err := s.host.Scripts()
	list := api.ScriptList{Scripts: make([]api.SavedScript, len(all))}
	for at := 0; at < len(all) && err == nil; at++ {
		list.Scripts[at], err = s.describe(all[at])
	}
	return list, err
}

func (s *savedScripts) get(ref api.ScriptRef) (view api.SavedScript, _ error) {
	script, err := s.find(ref.Script)
	if err != nil {
		return view, err
	}
	arguments, err := s.host.ScriptArguments(script.ID)
	if err == nil {
		view, err = s.describe(script)
	}
	call, _ := tools.ParseCode(arguments) // It was checked when it was saved.
	view.Source = call.Source
	return view, err
}

func (s *savedScripts) rename(params api.RenameScriptParams) (api.SavedScript, error) {
	script, err := s.find(params.Script)
	if err != nil {
		return api.SavedScript{}, err
	}
	other, _, err := s.named(params.Name)
	if script.Name = other.Name; err == nil && other.ID != "" && other.ID != script.ID {
		err = api.Errorf(api.Conflict, "There is a saved script called %.80q already. Choose another name.", other.Name)
	} else if err == nil {
		err = s.host.UpdateScript(script)
	}
	return s.changed(script, err)
}

func (s *savedScripts) schedule(params api.ScheduleParams) (api.SavedScript, error) {
	script, err := s.find(params.Script)
	now, before := s.ports.Clock.Now(), script.Schedule
	if script.Schedule = params.Schedule; err == nil && script.Schedule != nil {
		*script.Schedule, err = schedule.Tidy(*params.Schedule, now)
	}
	if err != nil {
		return api.SavedScript{}, err
	}
	// The same schedule again must not bring back a slot that has run.
	if script.Schedule != nil && !reflect.DeepEqual(script.Schedule, before) {
		script.Slot = s.plan(script).First(now)
	}
	defer s.tend()
	return s.changed(script, s.host.UpdateScript(script))
}

func (s *savedScripts) run(ref api.ScriptRef) (api.ScriptRun, error) {
	script, err := s.find(ref.Script)
	if err != nil {
		return api.ScriptRun{}, err
	}
	return s.start(script, false)
}

func (s *savedScripts) runs(ref api.ScriptRef) (list api.RunList, err error) {
	if _, err = s.find(ref.Script); err == nil {
		list.Runs, err = s.host.Runs(ref.Script, api.MaxRunsKept)
	}
	return list, err
}

func (s *savedScripts) delete(ref api.ScriptRef) (_ api.Empty, err error) {
	if _, err = s.find(ref.Script); err == nil {
		delete(s.held, ref.Script)
		err = s.host.DeleteScript(ref.Script)
	}
	return api.Empty{}, s.announce(api.EventScripts, err)
}
