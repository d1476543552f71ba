package engine_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/index"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/store"
)

const pageBytes = 4096

// twoThreads is a closed store with the story, and a sound thread beside it.
func twoThreads(t *testing.T) (stored files, story, other string) {
	t.Helper()
	r := openRig(t, nil)
	story = r.tellStory()
	r.model.SetScript(done)
	other = do(r, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: storyModel.Model, Title: "Other"}).ID
	r.ask(other, "Unharmed.")
	return r.closed(), story, other
}

// damages yields a store with one file spoiled in each way: a wrong bit in a page, a page of zeros, or cut short.
func damages(stored files, name string) iter.Seq2[string, files] {
	return func(yield func(string, files) bool) {
		whole, first := stored[name], 0
		if testing.Short() {
			first = len(whole)/pageBytes - 1
		}
		for page := first; page < len(whole)/pageBytes; page++ {
			flipped, zeroed := bytes.Clone(whole), bytes.Clone(whole)
			flipped[page*pageBytes+pageBytes-100] ^= 1
			clear(zeroed[page*pageBytes:][:pageBytes])
			for at, content := range [][]byte{flipped, zeroed, whole[:page*pageBytes]} {
				spoiled := maps.Clone(stored)
				if spoiled[name] = content; !yield(fmt.Sprint([]string{"a bit of", "zeros in", "cut at"}[at], " page ", page+1), spoiled) {
					return
				}
			}
		}
	}
}

func TestADamagedThreadIsReportedKeptAndExportableAndHarmsNoOther(t *testing.T) {
	stored, story, other := twoThreads(t)
	name, cases, exported, messages := store.FileName(story), 0, 0, 0
	for how, spoiled := range damages(stored, name) {
		t.Run(how, func(t *testing.T) {
			r := openRig(t, spoiled)
			findings := r.findings("")
			if len(findings) != 1 || findings[0].Thread != story {
				t.Fatalf("the findings are %+v", findings)
			}
			same(r, "the listed problem", r.titled(storyTitle).Problem.Kind, api.Corrupt)
			refuse(r, api.Corrupt, "export", api.TurnSend, api.SendParams{Thread: story, Text: "More."})
			same(r, "the other thread", r.ask(other, "Again.").Status, api.StatusIdle)
			same(r, "the hits", len(do(r, api.ThreadsSearch, api.SearchParams{Query: "unharmed"}).Hits), 1)

			cases++
			if recovered, ok := r.salvage(story); ok {
				exported, messages = exported+1, messages+recovered
			}
			same(r, "that the file is as it was", bytes.Equal(r.closed()[name], spoiled[name]), true)

			r.start()
			same(r, "the problem after a restart", r.titled(storyTitle).Problem.Kind, api.Corrupt)
			refuse(r, api.Corrupt, "export", api.TurnSend, api.SendParams{Thread: story, Text: "More."})
			do(r, api.ThreadsDelete, api.ThreadRef{Thread: story})
			r.wantSound("")
		})
	}
	t.Logf("Of %d damaged files, %d were exported, with %d of their %d messages.", cases, exported, messages, exported*len(storyLine))
	if !testing.Short() && (exported < cases*3/4 || messages < exported*len(storyLine)/2) {
		t.Error("Too little was recovered.")
	}
}

// salvage exports and imports a damaged thread, and counts the story's messages in it. Only a file without its first pages gives nothing.
func (r *rig) salvage(id string) (recovered int, ok bool) {
	r.Helper()
	content, warning, err := r.export(id, api.FormatBundle)
	if api.KindOf(err) == api.Corrupt {
		return 0, false
	}
	r.must(err)
	imported := do(r, api.ThreadsImport, r.upload(content)).ID
	r.wantSound(imported)
	line, contents := r.line(imported), r.contents(imported)
	if warning == "" {
		same(r, "the line of an export without a warning", line, storyLine)
		same(r, "its files", contents, storyFiles)
	}
	for path, content := range contents {
		same(r, "that "+path+" is one of its versions", bytes.Equal(content, storyFiles[path]) || bytes.Equal(content, leftFiles[path]), true)
	}
	_, _, err = r.export(id, api.FormatMarkdown)
	r.must(err)
	same(r, "the steps that ran", len(r.pages.typed), 0)
	do(r, api.ThreadsUpdate, api.UpdateParams{Thread: imported, Title: new("Recovered")})
	same(r, "the status of the recovered thread", r.ask(imported, "Go on.").Status, api.StatusIdle)
	return len(slices.DeleteFunc(line, func(message string) bool { return !slices.Contains(storyLine, message) })), true
}

func TestALostOrDamagedIndexIsRebuilt(t *testing.T) {
	stored, story, _ := twoThreads(t)
	sound := openRig(t, stored)
	search := api.SearchParams{Query: "trip"}
	list, hits := do(sound, api.ThreadsList, api.Empty{}), do(sound, api.ThreadsSearch, search)
	same(sound, "the thread that is found", hits.Hits[0].Thread, story)
	check := func(how string, spoiled files) {
		t.Run(how, func(t *testing.T) {
			r := openRig(t, spoiled)
			same(r, "the list", do(r, api.ThreadsList, api.Empty{}), list)
			same(r, "the hits", do(r, api.ThreadsSearch, search), hits)
			r.ask(story, "Another trip.")
			same(r, "the number of hits", len(do(r, api.ThreadsSearch, search).Hits), 2)
		})
	}
	for how, spoiled := range damages(stored, index.FileName) {
		check(how, spoiled)
	}
	delete(stored, index.FileName)
	check("lost", stored)
}

func TestADamagedHostStoreIsSetAsideAndCostsNoThread(t *testing.T) {
	stored, story, _ := twoThreads(t)
	stored[store.HostFile][len(stored[store.HostFile])-100] ^= 1
	r := openRig(t, stored)
	if findings := r.findings(""); len(findings) != 1 || !strings.Contains(findings[0].Message, "set aside as "+store.DamagedHostPrefix) {
		t.Fatalf("the findings are %+v", findings)
	}
	kept := slices.ContainsFunc(slices.Collect(maps.Values(r.disk.Files())), func(content []byte) bool { return bytes.Equal(content, stored[store.HostFile]) })
	same(r, "that the damaged store is kept", kept, true)
	do(r, api.ConnectionsPut, storyConnection)
	r.wantStory(story)
}

func TestAStartThatMeetsDamageInALargeHostStoreSetsItAsideAndGoesOn(t *testing.T) {
	r := openRig(t, nil)
	thread := r.scripted(enginetest.Say("Done."))
	r.ask(thread, "Before.")
	const filler = "a server's name"
	stored := r.closed()
	disk := crashdisk.Holding(stored)
	host, err := store.OpenHost(disk, 0)
	r.must(err)
	r.must(host.SetPairing(store.Pairing{Version: strings.Repeat(filler, 40_000)}, false))
	r.must(host.Close())
	stored = disk.Files()
	stored[store.HostFile][bytes.LastIndex(stored[store.HostFile], []byte(filler))] ^= 1

	r = openRig(t, stored)
	if findings := r.findings(""); len(findings) != 1 || !strings.Contains(findings[0].Message, "set aside as "+store.DamagedHostPrefix) {
		t.Fatalf("the findings are %+v", findings)
	}
	same(r, "the thread", r.line(thread), []string{"user: Before.", "assistant: Done."})
}

// fromTheFuture migrates a database to a format that does not exist yet.
func fromTheFuture(t *testing.T, content []byte) []byte {
	t.Helper()
	const idAt, name = 68, "future.db"
	schema := sqlitedb.Schema{ID: int32(binary.BigEndian.Uint32(content[idAt:]))}
	for range store.Format + 1 {
		schema.Steps = append(schema.Steps, sqlitedb.SQL("CREATE TABLE future (thing)"))
	}
	disk := crashdisk.Holding(files{name: content})
	db, err := sqlitedb.Open(disk, name, schema, false)
	if err == nil {
		err = db.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return disk.Files()[name]
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	stored, story, other := twoThreads(t)
	name := store.FileName(story)
	stored[name] = fromTheFuture(t, stored[name])
	r := openRig(t, stored)
	refuse(r, api.Conflict, "Update Bobbin", api.TurnSend, api.SendParams{Thread: story, Text: "More."})
	refuse(r, api.Conflict, "Update Bobbin", api.ThreadsExport, api.ExportParams{Thread: story})
	same(r, "the listed problem", r.titled(storyTitle).Problem.Kind, api.Conflict)
	same(r, "the other thread", r.ask(other, "Again.").Status, api.StatusIdle)
	same(r, "that the thread's file is as it was", bytes.Equal(r.closed()[name], stored[name]), true)

	stored[store.HostFile] = fromTheFuture(t, stored[store.HostFile])
	disk := crashdisk.Holding(stored)
	_, err := engine.Open(engine.Ports{Disk: disk, HTTP: r.model}, nil)
	if api.KindOf(err) != api.Conflict || !strings.Contains(err.Error(), "Update Bobbin") || disk.Operations() > 0 {
		t.Errorf("Open gave %v, after %d writes", err, disk.Operations())
	}
}
