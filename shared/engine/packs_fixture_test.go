package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"bobbin/internal/modules/modulestest"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
)

// The fixture is a store of packs, and the bundle of a thread with a pack's state.
func TestPackFixturesOpen(t *testing.T) {
	folder := filepath.Join("testdata", "packs-1")
	r := openPackRig(t)
	if _, err := os.Stat(folder); err != nil && *writeFixtures {
		r.install("tally", runtimeOf(0, counter))
		id := r.scripted(poke, poke, enginetest.Say("Twice."))
		r.ask(id, "/tally")
		thread, _, err := r.export(id, api.FormatBundle)
		r.must(err)
		writeFolder(t, folder, files{"packs.db": r.closed()["packs.db"], "thread.bobbin": thread})
	}
	stored := readFolder(t, folder)
	r = &rig{TB: t, disk: crashdisk.Holding(files{"packs.db": stored["packs.db"]}), pages: &pages{}, model: r.model, modules: modulestest.Open(t)}
	r.start()
	r.scripted(poke, enginetest.Say("Again."))
	r.ask(do(r, api.ThreadsImport, r.upload(stored["thread.bobbin"])).ID, "/tally")
	r.wantResults("poked 3")
	r.wantSound("")
}
