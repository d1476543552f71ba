package engine_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/store"
)

// threadFiles names every file but the host store's and the index's.
func (r *rig) threadFiles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.disk.Files())), func(name string) bool {
		return strings.HasPrefix(name, store.HostFile) || strings.HasPrefix(name, "index.db")
	})
}

func TestAFullDiskCanBeReadExportedAndFreed(t *testing.T) {
	stored, story, other := twoThreads(t)
	r := openRig(t, stored)
	r.must(r.Close())
	r.disk.Plan(crashdisk.Frozen, 0)
	r.start()
	refuse(r, api.Unavailable, "full", api.TurnSend, api.SendParams{Thread: other, Text: "More."})
	same(r, "the listed problem", r.titled("Other").Problem.Kind, api.Unavailable)
	same(r, "the line", r.line(story), storyLine)
	same(r, "the files", r.contents(story), storyFiles)
	same(r, "the threads that use space", len(do(r, api.StorageUsage, api.Empty{}).Threads), 2)
	content, warning, err := r.export(story, api.FormatBundle)
	r.must(err)
	same(r, "the warning", warning, "")
	do(r, api.ThreadsDelete, api.ThreadRef{Thread: story})
	same(r, "the files on the disk", r.threadFiles(), []string{store.FileName(other)})

	r.disk.Heal()
	same(r, "the status", r.ask(other, "More.").Status, api.StatusIdle)
	r.model.SetScript(done)
	r.wantStory(do(r, api.ThreadsImport, r.upload(content)).ID)
}

func TestAnImportThatRunsOutOfRoomLeavesNothing(t *testing.T) {
	content := readFile(t, bundleFixture(1))
	for at := 0; ; at += 9 {
		r := openRig(t, nil)
		params := r.upload(content)
		r.disk.Plan(crashdisk.Full, at)
		_, err := api.ThreadsImport.Call(t.Context(), r, params)
		if err == nil {
			same(r, "that the disk was ever full", at > 0, true)
			return
		}
		same(r, "that the error names the cause", []any{api.KindOf(err), strings.Contains(err.Error(), "full")}, []any{api.Unavailable, true})
		same(r, "the files", r.threadFiles(), []string{})
		same(r, "the threads", do(r, api.ThreadsList, api.Empty{}).Threads, []api.ThreadSummary{})
		_ = r.Close() // The disk is still full.
	}
}
