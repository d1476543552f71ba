package crashdisk_test

import (
	"bytes"
	"errors"
	"testing"

	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
)

func TestKeepsThePortsPromises(t *testing.T) {
	enginetest.Disk(t, func(*testing.T) engine.Disk { return crashdisk.New(1) })
}

const size = 8192

var flushed, fresh = bytes.Repeat([]byte("o"), size), bytes.Repeat([]byte("n"), size)

// overwritten is a disk with one flushed file, all of which has been written again since.
func overwritten(t *testing.T, seed uint64) (*crashdisk.Disk, engine.File) {
	t.Helper()
	disk := crashdisk.New(seed)
	file, err := disk.Open("a", true)
	if err != nil {
		t.Fatal(err)
	}
	_, first := file.WriteAt(flushed, 0)
	flush := file.Sync()
	_, second := file.WriteAt(fresh, 0)
	if err := errors.Join(first, flush, second); err != nil {
		t.Fatal(err)
	}
	return disk, file
}

func freshBytes(disk *crashdisk.Disk) int { return bytes.Count(disk.Files()["a"], []byte("n")) }

func TestACrashKeepsDropsOrTears(t *testing.T) {
	for loss, holds := range map[crashdisk.Loss]func(least, most int) bool{
		crashdisk.Keep: func(least, _ int) bool { return least == size },
		crashdisk.Kill: func(least, _ int) bool { return least == size },
		crashdisk.Drop: func(_, most int) bool { return most == 0 },
		crashdisk.Tear: func(least, _ int) bool { return 0 < least && least < size },
	} {
		least, most := size, 0
		for seed := range uint64(20) {
			disk, _ := overwritten(t, seed)
			disk.Restart(loss)
			least, most = min(least, freshBytes(disk)), max(most, freshBytes(disk))
		}
		if !holds(least, most) {
			t.Errorf("%s leaves from %d to %d of %d unflushed bytes", loss, least, most, size)
		}
	}
}

func TestWhatAKillLeavesIsStillAtRisk(t *testing.T) {
	disk, _ := overwritten(t, 1)
	disk.Restart(crashdisk.Kill)
	if disk.Restart(crashdisk.Drop); freshBytes(disk) != 0 {
		t.Error("a kill flushed the file")
	}
}

func TestAFailedFlushCanLoseWhatReadsStillReturn(t *testing.T) {
	for seed := range uint64(20) {
		disk, file := overwritten(t, seed)
		disk.Plan(crashdisk.FailedFlush, 0)
		if first, second := file.Sync(), file.Sync(); first == nil || second != nil {
			t.Fatalf("the flushes gave %v and %v, want only the first to fail", first, second)
		}
		read := freshBytes(disk)
		if disk.Restart(crashdisk.Keep); read == size && freshBytes(disk) == 0 {
			return
		}
	}
	t.Error("no failed flush lost data that could be read")
}

func TestOnlyAFrozenDiskRefusesToOverwrite(t *testing.T) {
	for fault, overwrites := range map[crashdisk.Fault]bool{crashdisk.Full: true, crashdisk.Frozen: false} {
		disk, file := overwritten(t, 1)
		disk.Plan(fault, 0)
		_, within := file.WriteAt(flushed, 0)
		if _, beyond := file.WriteAt(flushed, 1); (within == nil) != overwrites || !errors.Is(beyond, engine.ErrDiskFull) {
			t.Errorf("on a %s disk, a write within the file gave %v, and one beyond it %v", fault, within, beyond)
		}
	}
}
