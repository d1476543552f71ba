package engine

import (
	"context"
	"io"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/pack"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/turn"
)

func init() {
	handle(api.PacksList, (*Engine).listPacks)
	handle(api.PacksBrowse, (*Engine).browsePacks)
	handle(api.PacksInspect, (*Engine).inspectPack)
	handle(api.PacksInstall, (*Engine).installPack)
	handle(api.PacksUpdate, (*Engine).updatePack)
	handle(api.PacksRemove, (*Engine).removePack)
	handle(api.PacksExport, (*Engine).exportPack)
	handle(api.PacksLoaded, (*Engine).loadedPacks)
	handle(api.PacksUnload, (*Engine).unloadPack)
	handle(api.HostsCopyPack, (*Engine).copyPack)
}

func (e *Engine) listPacks(context.Context, api.Empty) (api.PackList, error) {
	examples, err := pack.Examples()
	return api.PackList{Packs: e.packs.List(), Examples: examples}, err
}

func (e *Engine) browsePacks(_ context.Context, from api.PackSource) (found api.PackFolders, err error) {
	err = e.withPackSource(from, func(source pack.Source) error {
		found.Folders = source.Folders()
		return nil
	})
	return found, err
}

func (e *Engine) inspectPack(_ context.Context, from api.PackSource) (offer api.PackOffer, err error) {
	err = e.withCandidate(from, func(read *pack.Candidate) error {
		installed, _ := e.packs.Find(read.Pack.Name)
		offer, offer.Replaces = read.PackOffer, installed.Digest
		return nil
	})
	return offer, err
}

func (e *Engine) installPack(_ context.Context, params api.InstallParams) (api.Pack, error) {
	var name string
	err := e.withCandidate(params.PackSource, func(read *pack.Candidate) error {
		if name = read.Pack.Name; params.Digest != "" && params.Digest != read.Pack.Digest {
			return api.Errorf(api.Conflict, "it is not the one that was shown")
		}
		defer e.announcePacks()
		return e.packs.Install(read)
	})
	if err != nil {
		return api.Pack{}, err
	}
	e.transfers.close(params.Transfer)
	return e.packs.Find(name)
}

// withCandidate lends work a pack that could be installed.
func (e *Engine) withCandidate(from api.PackSource, work func(*pack.Candidate) error) error {
	return e.withPackSource(from, func(source pack.Source) error {
		read, err := pack.Inspect(source.Only(from.Folder))
		if err == nil {
			err = e.packs.CheckRoom(read.Pack)
		}
		if err == nil {
			err = work(read)
		}
		return err
	})
}

func (e *Engine) withPackSource(from api.PackSource, work func(pack.Source) error) error {
	use := func(source pack.Source, err error) error {
		if err == nil {
			err = work(source)
		}
		if err != nil {
			return api.Errorf(api.KindOf(err), "The pack cannot be installed: %s.", strings.TrimSuffix(err.Error(), "."))
		}
		return nil
	}
	switch given := slices.DeleteFunc([]string{from.Transfer, from.Example, from.Installed}, func(it string) bool { return it == "" }); {
	case len(given) != 1:
		return api.Errorf(api.Invalid, "Give one of transfer, example and installed.")
	case from.Example != "":
		return use(pack.Example(from.Example))
	case from.Installed != "":
		installed, err := e.packs.Find(from.Installed)
		if err != nil {
			return err
		}
		return use(e.packs.Source(installed))
	}
	return e.transfers.withUpload(from.Transfer, func(content *io.SectionReader) error {
		if len(from.Files) > 0 {
			return use(pack.FromFiles(from.Name, from.Files, content))
		}
		return use(pack.FromZip(from.Name, content))
	})
}

func (e *Engine) announcePacks() { e.events.emit(api.Event{Type: api.EventPacks}) }

func (e *Engine) updatePack(_ context.Context, change api.PackChange) (api.Pack, error) {
	found, err := e.packs.Find(change.Pack)
	if err != nil {
		return found, err
	}
	defer e.announcePacks()
	found.Enabled = change.Enabled
	return found, e.packs.Enable(found.Name, change.Enabled)
}

func (e *Engine) removePack(_ context.Context, ref api.PackRef) (api.Empty, error) {
	found, err := e.packs.Find(ref.Pack)
	if err != nil {
		return api.Empty{}, err
	}
	defer e.announcePacks()
	return api.Empty{}, e.packs.Remove(found.Name)
}

func (e *Engine) exportPack(_ context.Context, ref api.PackRef) (api.Download, error) {
	found, err := e.packs.Find(ref.Pack)
	if err != nil {
		return api.Download{}, err
	}
	id, err := e.transfers.download(func(to io.Writer) (string, error) { return "", e.packs.Zip(found, to) })
	return api.Download{Transfer: id, Name: found.Name + ".zip"}, err
}

func (e *Engine) copyPack(ctx context.Context, ref api.PackRef) (_ api.Empty, err error) {
	found, err := e.packs.Find(ref.Pack)
	if err != nil {
		return api.Empty{}, err
	}
	l, err := e.pairedHost()
	if err != nil {
		return api.Empty{}, err
	}
	if l.describe().Scope != api.ScopeFull {
		return api.Empty{}, api.Errorf(api.Forbidden, "This browser may not install packs on the host. Download the pack, and run `bobbin pack install %s.zip` there.", found.Name)
	}
	copied := uploaderTo(ctx, l)
	if err = e.packs.Zip(found, copied); err == nil {
		err = copied.Flush()
	}
	if err == nil {
		_, err = api.PacksInstall.Call(ctx, onceOn{l}, api.InstallParams{PackSource: api.PackSource{Transfer: copied.Transfer}, Digest: found.Digest})
	}
	if err != nil {
		remote.Close(ctx, l, copied.Transfer, err)
	}
	return api.Empty{}, err
}

func (e *Engine) loadedPacks(_ context.Context, ref api.ThreadRef) (api.LoadedPacks, error) {
	list := api.LoadedPacks{Packs: []api.LoadedPack{}}
	err := e.withThread(ref.Thread, func(t *thread) error {
		at, err := t.store.Position()
		for _, name := range at.State.Packs.Loaded {
			state, err := pack.State(t.store.FilesAt(at.State.Packs.States), name)
			if err != nil {
				return err
			}
			installed, _ := e.packs.Find(name)
			list.Packs = append(list.Packs, api.LoadedPack{Name: name, Missing: !installed.Enabled, State: string(state)})
		}
		return err
	})
	return list, err
}

func (e *Engine) unloadPack(_ context.Context, ref api.ThreadPackRef) (api.Thread, error) {
	return e.changeThread(ref.Thread, func(c *change) error {
		state, name := c.At.State, pack.Name(ref.Pack)
		if !slices.Contains(state.Packs.Loaded, name) {
			return api.Errorf(api.NotFound, "This thread has not loaded a pack %.80q.", ref.Pack)
		}
		state.Packs = state.Packs.Without(name)
		return c.apply(turn.Save(c.At.Head, state.Noting("The user unloaded the pack "+name+". Stop following its instructions."), c.At.Workspace))
	})
}

// versionsOf names the packs that a thread would use here.
func (e *Engine) versionsOf(loaded []string) (versions []api.PackVersion) {
	for _, active := range e.activePacks(loaded) {
		versions = append(versions, api.PackVersion{Name: active.Name, Digest: active.Digest})
	}
	return versions
}

// lackedPacks names those that are not enabled here with the same content.
func (e *Engine) lackedPacks(needed []api.PackVersion) (names []string) {
	for _, version := range needed {
		if installed, _ := e.packs.Find(version.Name); !installed.Enabled || installed.Digest != version.Digest {
			names = append(names, version.Name)
		}
	}
	return names
}
