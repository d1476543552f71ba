package inside

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// limits are checked by looking at /proc, as a user has no control group to give.
type limits struct {
	mebibytes, tasks int
	// reserve is the bytes that must stay free on the disk, for Bobbin's store and for the user.
	reserve uint64
}

const usualReserve = 256 << 20

func freeBytes() uint64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(".", &disk) != nil {
		return math.MaxUint64
	}
	return disk.Bavail * uint64(disk.Bsize)
}

func (most limits) passed() (memory, tasks bool, err error) {
	pids, err := numbersIn("/proc")
	pids = slices.DeleteFunc(pids, func(pid int) bool { return pid == 1 })
	if len(pids) > most.tasks || err != nil {
		return false, err == nil, err
	}
	threads, total, resident := 0, 0, make([]int, len(pids))
	for i, pid := range pids {
		status := read(pid, "status")
		resident[i] = field(status, "RssAnon") + field(status, "RssShmem") + field(status, "VmSwap")
		threads, total = threads+field(status, "Threads"), total+resident[i]
	}
	if total>>10 > most.mebibytes {
		// That counts a shared page for each process that has it. The true figure is slower to get.
		for i, pid := range pids {
			if shares := read(pid, "smaps_rollup"); strings.Contains(shares, "\nPss_Anon:") {
				total += field(shares, "Pss_Anon") + field(shares, "Pss_Shmem") + field(shares, "SwapPss") - resident[i]
			}
		}
	}
	return total>>10 > most.mebibytes, threads > most.tasks, nil
}

// read gives nothing of a process that has just ended.
func read(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

// field is the number after a name. Sizes are in KiB.
func field(text, name string) (number int) {
	_, rest, _ := strings.Cut(text, "\n"+name+":")
	_, _ = fmt.Sscan(rest, &number)
	return number
}

func numbersIn(folder string) (numbers []int, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}
