package engine

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/pack"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// activePacks lists those of a thread's loaded packs that the user has enabled here.
func (e *Engine) activePacks(loaded []string) []api.Pack {
	if len(loaded) == 0 {
		return nil
	}
	return slices.DeleteFunc(e.packs.Enabled(), func(enabled api.Pack) bool { return !slices.Contains(loaded, enabled.Name) })
}

// withPacks adds what packs bring to a decision. Loading a listed one changes the setup only if it has tools.
func (c *change) withPacks(head turn.Head) turn.Head {
	e := c.thread.engine
	if len(e.packs.List()) == 0 || c.model.Cannot(transcript.FeatureTools) {
		return head
	}
	const largestCatalog = 16 << 10
	setup := &head.Setup
	catalog, loaded := pack.Catalog(e.packs.Enabled(), int(min(head.Window/6, largestCatalog))), e.activePacks(head.State.Packs.Loaded)
	// After a summary, the tool brings back the instructions of an unlisted pack too.
	if catalog != "" || len(loaded) > 0 {
		setup.System, setup.Tools = setup.System+catalog, slices.Concat(setup.Tools, []transcript.ToolSpec{pack.Tool})
	}
	for _, active := range loaded {
		setup.Tools = slices.Concat(setup.Tools, slices.DeleteFunc(slices.Clone(active.Tools), func(tool transcript.ToolSpec) bool {
			_, own := e.packWith(tool.Name)
			return !own
		}))
		if active.Turns > 0 {
			head.Listeners = append(head.Listeners, active.Name)
		}
	}
	return head
}

// load puts a pack's files into the workspace, in a revision that is not among the turn's changes, and gives what the model is told.
func (c *change) load(loaded api.Pack) (transcript.Report, error) {
	tree, told, err := c.thread.engine.packs.Load(loaded, c.Files())
	switch api.KindOf(err) {
	case "":
	case api.Invalid, api.Limit, api.Conflict:
		return transcript.Reportf(transcript.OutcomeError, "The pack %s could not be loaded: %s.", loaded.Name, strings.TrimSuffix(err.Error(), ".")), nil
	default:
		return transcript.Report{}, err
	}
	state := c.At.State
	state.Packs = state.Packs.With(loaded.Name, api.MaxPacks)
	return transcript.Report{Outcome: transcript.OutcomeOK, Text: told}, c.apply(turn.Save(c.At.Head, state, tree.Root()))
}

// loadByCall is the pack tool.
func (c *change) loadByCall(call transcript.Call, files *tools.Files) error {
	var args struct {
		Name string `json:"name"`
	}
	if err := strictjson.Decode([]byte(call.Arguments), &args); err != nil {
		return c.refuseCall(files, call, err)
	}
	named, _ := c.thread.engine.packs.Find(args.Name)
	if !named.Enabled || (named.Unlisted && !slices.Contains(c.At.State.Packs.Loaded, named.Name)) {
		return c.refuseCall(files, call, api.Errorf(api.NotFound, "There is no pack %.80q here. Use a name from the system prompt's list", args.Name))
	}
	report, err := c.load(named)
	if err != nil {
		return err
	}
	files.Tree = c.Files()
	return c.adoptReport(files, call, turn.Reported{Report: report})
}

// loadOrRequest makes a model request, unless a pack must be loaded before it.
func (c *change) loadOrRequest(intent store.Intent) error {
	if intent.Kind != turn.IntentModel || len(c.thread.engine.packs.List()) == 0 {
		return c.startRequest(intent)
	}
	head, err := c.head()
	if err != nil {
		return err
	}
	wanted, err := c.wantedPack(head.Context.Messages)
	if err != nil {
		return err
	} else if wanted == nil {
		return c.startRequest(intent)
	}
	report, err := c.load(*wanted)
	if err != nil {
		return err
	}
	files, kind := &tools.Files{Tree: c.Files(), Budget: head.ResultBudget()}, transcript.PackLoaded
	if report.Outcome != transcript.OutcomeOK {
		kind = transcript.PackProblem
	}
	if report, err = tools.Fit(files, wanted.Name, report); err != nil {
		return err
	}
	return c.observe(turn.PackTold{Note: packNote(wanted.Name, kind, report.Text), Workspace: files.Tree.Root()})
}

func packNote(name string, kind transcript.PackNoteKind, text string) transcript.Message {
	return transcript.Message{Role: transcript.RoleNote, Blocks: transcript.TextBlocks(text), Pack: &transcript.PackNote{Name: name, Kind: kind}}
}

// wantedPack finds a pack that has been named since the model last spoke, or whose site has been shown.
func (c *change) wantedPack(messages []transcript.Message) (*api.Pack, error) {
	e := c.thread.engine
	var named, pages, tabs, tried []string
	for _, message := range slices.Backward(messages) {
		if message.Role == transcript.RoleAssistant {
			break
		}
		if message.Pack != nil && message.Pack.Kind != transcript.PackTurn {
			tried = append(tried, message.Pack.Name)
		}
		if message.Role == transcript.RoleUser {
			named = append(named, e.packNamedBy(message))
		}
		if message.Tab != nil {
			tabs = append(tabs, message.Tab.URL)
		}
		for _, block := range message.Blocks {
			if block.Result != nil && block.Result.Page != nil {
				pages = append(pages, block.Result.Page.URL)
			}
		}
	}
	// A site's pack would give away a tab that the model may not read.
	if len(tabs) > 0 {
		if readable, err := e.mayReadTabs(c.thread.id); err != nil {
			return nil, err
		} else if readable {
			pages = append(pages, tabs...)
		}
	}
	for _, enabled := range e.packs.Enabled() {
		onSite := !slices.Contains(c.At.State.Packs.Loaded, enabled.Name) && slices.ContainsFunc(pages, func(page string) bool { return pack.IsFor(enabled, page) })
		if (onSite || slices.Contains(named, enabled.Name)) && !slices.Contains(tried, enabled.Name) {
			return &enabled, nil
		}
	}
	return nil, nil //nolint:nilnil // Mostly there is none.
}

// packNamedBy lets a prompt that a model or another agent wrote name only what a model may pick.
func (e *Engine) packNamedBy(message transcript.Message) string {
	named, _ := e.packs.Find(pack.Named(message.Text()))
	if named.Unlisted && (message.Agent != "" || strings.HasSuffix(message.Facts, tools.TaskBriefing)) {
		return ""
	}
	return named.Name
}
