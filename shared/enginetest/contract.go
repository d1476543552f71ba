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
	session := host.Start(t)
	run := func(t *testing.T, checks []func(*trial)) {
		for _, check := range checks {
			t.Run(nameOf(check), func(t *testing.T) { check(&trial{T: t, host: host, session: session}) })
		}
	}
	t.Run("turns", func(t *testing.T) { run(t, turnChecks) })
	t.Run("events", func(t *testing.T) { run(t, eventChecks) })
	t.Run("control", func(t *testing.T) { run(t, controlChecks) })
	t.Run("failures", func(t *testing.T) { run(t, failureChecks) })
	t.Run("history", func(t *testing.T) { run(t, historyChecks) })
	t.Run("threads", func(t *testing.T) { run(t, threadChecks) })
	t.Run("compaction", func(t *testing.T) { run(t, compactionChecks) })
	t.Run("files", func(t *testing.T) { run(t, fileChecks) })
	t.Run("documents", func(t *testing.T) { run(t, documentChecks) })
	t.Run("code", func(t *testing.T) { run(t, codeChecks) })
	t.Run("tree", func(t *testing.T) { run(t, treeChecks) })
	t.Run("changes", func(t *testing.T) { run(t, changeChecks) })
	t.Run("bundles", func(t *testing.T) { run(t, bundleChecks) })
	t.Run("storage", func(t *testing.T) { run(t, storageChecks) })
	t.Run("limits", func(t *testing.T) { run(t, limitChecks) })
	t.Run("connections", func(t *testing.T) { run(t, connectionChecks) })
	t.Run("models", func(t *testing.T) { run(t, modelChecks) })
	t.Run("attachments", func(t *testing.T) { run(t, attachmentChecks) })
	t.Run("spend", func(t *testing.T) { run(t, spendChecks) })
	t.Run("tasks", func(t *testing.T) { run(t, slices.Concat(taskChecks, taskRightsChecks, taskUserChecks)) })
	t.Run("grants", func(t *testing.T) { run(t, grantChecks) })
	t.Run("mcp", func(t *testing.T) { run(t, mcpChecks) })
	t.Run("saved", func(t *testing.T) { run(t, savedChecks) })
	t.Run("wires", func(t *testing.T) { run(t, wireChecks) })
	t.Run("requests", func(t *testing.T) { run(t, requestChecks) })
	t.Run("kills", func(t *testing.T) { survivesKills(&trial{T: t, host: host, session: session}) })
}

// nameOf names a subtest for its function.
func nameOf(check any) string {
	name := runtime.FuncForPC(reflect.ValueOf(check).Pointer()).Name()
	return strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "-fm")
}
