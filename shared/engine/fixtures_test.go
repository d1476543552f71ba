package engine_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

var writeFixtures = flag.Bool("write-fixtures", false, "write the fixtures of the current formats, where they are missing")

func storeFixture(format int) string { return filepath.Join("testdata", fmt.Sprint("store-", format)) }

func bundleFixture(format int) string {
	return filepath.Join("testdata", fmt.Sprint("bundle-", format, ".bobbin"))
}

func TestTheCurrentFormatsHaveFixtures(t *testing.T) {
	for _, path := range []string{storeFixture(store.Format), bundleFixture(bundle.Format)} {
		if _, err := os.Stat(path); err == nil {
			continue
		} else if !*writeFixtures {
			t.Fatalf("%v. Write it: go test ./shared/engine -run Fixtures -write-fixtures", err)
		}
		stored, content := storyStore(t)
		if strings.HasSuffix(path, ".bobbin") {
			path, stored = filepath.Dir(path), files{filepath.Base(path): content}
		}
		writeFolder(t, path, stored)
	}
}

func writeFolder(t testing.TB, folder string, stored files) {
	t.Helper()
	if err := os.MkdirAll(folder, 0o750); err != nil {
		t.Fatal(err)
	}
	for name, content := range stored {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func readStore(t testing.TB, format int) files {
	t.Helper()
	return readFolder(t, storeFixture(format))
}

func readFolder(t testing.TB, folder string) files {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	stored := files{}
	for _, entry := range entries {
		if !entry.IsDir() {
			stored[entry.Name()] = readFile(t, filepath.Join(folder, entry.Name()))
		}
	}
	return stored
}

func TestStoreFixturesOpen(t *testing.T) {
	for format := 1; format <= store.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			r := openRig(t, readStore(t, format))
			r.wantSound("")
			same(r, "the settings", do(r, api.SettingsGet, api.Empty{}), storySettings)
			same(r, "the connections", do(r, api.ConnectionsList, api.Empty{}).Connections, []api.Connection{storyConnection})
			same(r, "the prompts", do(r, api.PromptsList, api.Empty{}).Prompts, []api.Prompt{storyPrompt})
			same(r, "the price", do(r, api.ModelsGet, api.ModelParams{ModelRef: storyModel, Cached: true}).Override.Price, &storyPrice)

			story, killed := r.titled(storyTitle).ID, r.get(r.titled(killedTitle).ID)
			same(r, "the killed thread", []any{killed.Status, r.line(killed.ID)}, []any{api.StatusInterrupted, []string{"user: Hello?"}})
			r.wantLedger(story, killed.Unknown.Attempt)
			same(r, "the thread that a search finds", do(r, api.ThreadsSearch, api.SearchParams{Query: "trip"}).Hits[0].Thread, story)

			before := r.get(story)
			same(r, "the thread after a repeated request id", do(r, api.TurnSend, api.SendParams{Thread: story, Text: "Again.", RequestID: "plan"}), before)
			r.wantStory(story)
			do(r, api.TurnRetry, api.ResumeParams{Thread: killed.ID})
			same(r, "the status after a retry", r.rest(killed.ID).Status, api.StatusIdle)
			r.wantSound("")
		})
	}
}

func (r *rig) wantLedger(story, unknownAttempt string) {
	r.Helper()
	entries := do(r, api.SpendList, api.LedgerParams{}).Entries
	same(r, "the ledger's size and newest entry", []any{len(entries), entries[0].Attempt, entries[0].Outcome}, []any{6, unknownAttempt, transcript.OutcomeUnknown})
	if slices.ContainsFunc(entries[1:], func(e api.LedgerEntry) bool { return e.Thread != story || e.Cost == nil || *e.Cost <= 0 }) {
		r.Fatalf("the ledger lacks a cost of the story: %+v", entries)
	}
}

func TestBundleFixturesImport(t *testing.T) {
	for format := 1; format <= bundle.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			r := openRig(t, nil)
			do(r, api.ConnectionsPut, storyConnection)
			r.wantStory(do(r, api.ThreadsImport, r.upload(readFile(t, bundleFixture(format)))).ID)
		})
	}
}
