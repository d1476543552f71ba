package enginetest

import (
	"slices"
	"testing"
)

// Commands checks a host that has a Runner: bash, jobs and the terminal. It kills the engine once.
func Commands(t *testing.T, host Host) {
	all := &trial{T: t, host: host, session: host.Start(t)}
	// The first thread in a new runner must differ from the first in the next.
	first := all.shell().firstRandomValues()
	all.runAll(slices.Concat(bashChecks, jobChecks, terminalChecks, badCommandChecks))
	all.run("kills", func(t *trial) {
		kill(t, first.differsAfterAKill, commandIsUnknownAfterAKill, jobIsLostAfterAKill, promptIsDurable)
	})
}
