package enginetest

var badCommandChecks = []func(*trial){badCommandsEndClearly}

func badCommandsEndClearly(t *trial) {
	for _, bad := range []struct {
		name, command string
		says, leaves  []string
	}{
		{"endless output", "echo spoilt >a; yes " + uniqueWord(), []string{"error:", "more than 8 MiB of output"}, []string{"outputs/bash.txt"}},
		{"a fork loop", "echo spoilt >a; while :; do (read </tmp/never) & done", []string{"error:", "too many processes"}, nil},
		{"a memory hog", "echo spoilt >a; head -c 100M /dev/zero >/tmp/full; dd if=/dev/zero bs=420M count=1 | tail -c1", []string{"error:", "out of memory"}, nil},
		{"a file past the limit", "dd if=/dev/zero of=a bs=1M seek=63 count=2", []string{"error:", "larger than 64 MiB", "Not saved"}, nil},
		{"a link out", "ln -s /etc/passwd out; ln -s ../x up", []string{"outside the workspace: out, up"}, []string{"out@", "up@"}},
		{"a name that is not UTF-8", `touch $'caf\xe9'`, []string{"error:", "not valid UTF-8"}, nil},
	} {
		t.run(bad.name, func(t *trial) {
			s := t.shell()
			s.write("a", "intact")
			t.wantText(s.bash("mkfifo /tmp/never; "+bad.command), bad.says...)
			s.wantEntries(append([]string{"a"}, bad.leaves...)...)
			same(t, "the next result", s.bash("cat a"), "intact")
			s.wantSound()
		})
	}
}
