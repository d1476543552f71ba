package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
)

// Two threads and a user work on one folder at random. Every text is new, and says who made it.
func TestFolderLosesNoSaveOfTheUsers(t *testing.T) {
	names := []string{"a", "b", "d/x", "d/y", "d/e/z"}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := openFolderRig(t, texts{"a": "user", "d/x": "user"})
			random := rand.New(rand.NewPCG(seed, 0))
			threads := []string{r.linked(false), r.linked(false)}
			heads, seen := map[string][]int64{}, map[string]bool{}
			for step := range 60 {
				id, name := threads[random.IntN(2)], names[random.IntN(len(names))]
				heads[id] = append(heads[id], r.get(id).Head)
				before, inThread := r.onDisk(), r.inThread(id)
				for name, text := range inThread {
					seen[id+name+text] = true
				}
				switch action := random.IntN(10); {
				case action < 2:
					r.put(texts{name: fmt.Sprint("user ", step)})
					continue
				case action == 2:
					_ = os.Remove(r.folder.at(name))
					continue
				case action == 3 && inThread[name] != "":
					r.edit(id, texts{name: ""})
				case action < 6:
					r.edit(id, texts{name: fmt.Sprint("thread ", step)})
				case action == 6:
					do(r.rig, api.FolderRefresh, api.ThreadRef{Thread: id})
					r.wantInStep(id)
				case action == 7:
					do(r.rig, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: heads[id][random.IntN(len(heads[id]))]})
					do(r.rig, api.FolderUndo, api.FolderUndoParams{Thread: id, Decline: random.IntN(2) == 0})
				default:
					r.apply(id)
					same(r.rig, "what is ready after an apply", r.state(id).Ready, 0)
				}
				after := r.onDisk()
				for name, text := range before {
					if after[name] != text && !strings.HasSuffix(name, "/") && !seen[id+name+text] {
						t.Fatalf("Step %d replaced %s, %q, which the thread has never had.", step, name, text)
					}
				}
			}
			for _, id := range threads {
				do(r.rig, api.ThreadsPrune, api.PruneParams{Thread: id, ForgetLines: true})
				do(r.rig, api.FolderRefresh, api.ThreadRef{Thread: id})
				r.apply(id)
				r.wantInStep(id)
				r.wantSound(id)
			}
		})
	}
}

// wantInStep checks that the two sides differ in just the changes that are listed.
func (r *folderRig) wantInStep(id string) {
	r.Helper()
	onDisk, inThread := r.onDisk(), r.inThread(id)
	var differing, listed []string
	for _, side := range []texts{onDisk, inThread} {
		for name := range side {
			if onDisk[name] != inThread[name] {
				differing = append(differing, name)
			}
		}
	}
	for _, change := range r.state(id).Changes {
		listed = append(listed, change.Path)
	}
	slices.Sort(differing)
	slices.Sort(listed)
	same(r.rig, "the listed changes", listed, slices.Compact(differing))
}
