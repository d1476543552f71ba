// Package enginetest holds the suites that every host of the engine must pass,
// and the scripted model that they run against.
package enginetest

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
)

// Host is an engine behind one of its transports.
type Host struct {
	// Start kills the engine, if one runs, with no chance to tidy up. It then starts one
	// on the same storage, which is empty at first, and keeps it until t ends.
	Start func(t *testing.T) Session
	// Serve makes model reachable by the engine until t ends, at an origin of its own, which it returns.
	Serve func(t testing.TB, model *Model) string
	// HidesRedirects means that its HTTP port cannot see where one leads, as in a browser.
	HidesRedirects bool
}

// Session is a client's connection to one run of an engine.
type Session interface {
	api.Caller
	// Events lists the events received so far.
	Events() []api.Event
}

// Contract checks that a host keeps every promise of API v1. It kills the engine twice.
func Contract(t *testing.T, host Host) {
	all := &trial{T: t, host: host, session: host.Start(t)}
	group := func(name string, checks []func(*trial)) { all.run(name, func(t *trial) { t.runAll(checks) }) }
	group("turns", turnChecks)
	group("events", eventChecks)
	group("control", controlChecks)
	group("failures", failureChecks)
	group("history", historyChecks)
	group("threads", threadChecks)
	group("compaction", compactionChecks)
	group("files", fileChecks)
	group("documents", documentChecks)
	group("code", codeChecks)
	group("tree", treeChecks)
	group("changes", changeChecks)
	group("bundles", bundleChecks)
	group("storage", storageChecks)
	group("limits", limitChecks)
	group("connections", connectionChecks)
	group("models", modelChecks)
	group("attachments", attachmentChecks)
	group("spend", spendChecks)
	group("tasks", slices.Concat(taskChecks, taskRightsChecks, taskUserChecks))
	group("grants", grantChecks)
	group("mcp", mcpChecks)
	group("saved", savedChecks)
	group("wires", wireChecks)
	group("requests", requestChecks)
	all.run("kills", survivesKills)
}

// nameOf names a subtest for its function.
func nameOf(check any) string {
	name := runtime.FuncForPC(reflect.ValueOf(check).Pointer()).Name()
	return strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "-fm")
}
