package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.StorageUsage, (*Engine).storageUsage)
	handle(api.StorageCheck, (*Engine).checkStorage)
	handle(api.ThreadsPrune, (*Engine).pruneThread)
}

func (e *Engine) storageUsage(context.Context, api.Empty) (api.Usage, error) {
	<-e.recovered
	e.scratch.sweepOnce()
	usage := api.Usage{Threads: []api.ThreadUsage{}}
	stored, err := e.storedThreads()
	if err != nil {
		return usage, err
	}
	sizes, err := e.sizesByThread()
	for id, size := range sizes {
		if usage.Bytes += size; stored[id] {
			usage.Threads = append(usage.Threads, api.ThreadUsage{Thread: id, Bytes: size})
		}
	}
	slices.SortFunc(usage.Threads, func(a, b api.ThreadUsage) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Thread, b.Thread))
	})
	return usage, err
}

// sizesByThread adds up each thread's files. Those of no thread count under "".
func (e *Engine) sizesByThread() (map[string]int64, error) {
	files, err := e.ports.Disk.List()
	if err != nil {
		return nil, sqlitedb.DiskError(err)
	}
	sizes := map[string]int64{}
	for _, file := range files {
		size, err := e.ports.Disk.Size(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, sqlitedb.DiskError(err)
		}
		id, ok := store.ThreadOf(file)
		if !ok {
			id = ""
		}
		sizes[id] += size
	}
	return sizes, nil
}

// pruneThread writes to no store but the thread's own, and in small steps, since the disk may be all but full.
func (e *Engine) pruneThread(_ context.Context, params api.PruneParams) (pruned api.Pruned, err error) {
	err = e.withThread(params.Thread, func(t *thread) error {
		switch {
		case t.problem != nil && t.problem.Kind == api.Corrupt:
			return t.problem
		case t.checkStaying() != nil:
			return t.checkStaying()
		case t.shown.Status == api.StatusRunning && !t.stalled(): // A turn that waits for room needs this most.
			return api.Errorf(api.Conflict, "The thread is running. Stop it, or let its turn end, and then free its space.")
		case len(t.shown.Tasks) > 0:
			return api.Errorf(api.Conflict, "A task of the thread is running. Stop it, or let it end, and then free the thread's space.")
		case t.runsCommands():
			return api.Errorf(api.Conflict, "A command of the thread is running. Stop its jobs and close its terminal, and then free its space.")
		}
		before, err := e.sizesByThread()
		if err != nil {
			return err
		}
		e.prunes.note(t.id)
		if err := cmp.Or(t.store.Prune(e.now(), params.ForgetLines), t.publish(nil)); err != nil {
			return err
		}
		after, err := e.sizesByThread()
		pruned.Freed = max(before[t.id]-after[t.id], 0)
		return err
	})
	return pruned, err
}

func (e *Engine) checkStorage(ctx context.Context, params api.CheckParams) (api.CheckReport, error) {
	report, ids := api.CheckReport{Findings: []api.Finding{}}, []string{params.Thread}
	if params.Thread == "" {
		<-e.recovered
		stored, err := e.storedThreads()
		if err != nil {
			return report, err
		}
		ids = slices.Sorted(maps.Keys(stored))
		if report.Findings, err = e.checkHost(); err != nil {
			return report, err
		}
	}
	for _, id := range ids {
		err := e.checkThread(ctx, id)
		switch kind := api.KindOf(err); {
		case kind == api.NotFound && params.Thread == "":
			continue // It was deleted meanwhile.
		case kind == api.NotFound, ctx.Err() != nil && err != nil:
			return report, err
		case err != nil:
			report.Findings = append(report.Findings, api.Finding{Thread: id, Message: err.Error()})
		}
		report.Threads++
	}
	return report, nil
}

func (e *Engine) checkThread(ctx context.Context, id string) error {
	for {
		if err := store.Check(e.lender(ctx, id)); !errors.Is(err, errPruned) {
			return e.noteDamage(id, err)
		}
	}
}

func (e *Engine) checkHost() ([]api.Finding, error) {
	findings := []api.Finding{}
	if err := e.host.Check(); err != nil {
		findings = append(findings, api.Finding{Message: err.Error()})
	}
	if err := e.packs.Check(); err != nil {
		findings = append(findings, api.Finding{Message: "Packs: " + err.Error() + "."})
	}
	files, err := e.ports.Disk.List()
	for _, file := range slices.Sorted(slices.Values(files)) {
		if strings.HasPrefix(file, store.DamagedHostPrefix) && strings.HasSuffix(file, ".db") {
			findings = append(findings, api.Finding{
				Message: "An earlier host store was damaged, and was set aside as " + file + ". Threads were not harmed, but its settings and connections must be entered again.",
			})
		}
	}
	return findings, sqlitedb.DiskError(err)
}
