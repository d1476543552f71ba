package diskcopy

import (
	"io/fs"
	"syscall"
)

// stampOf goes by the time of the last change, which no program can set.
func stampOf(info fs.FileInfo) stamp {
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{inode: stat.Ino, size: stat.Size, nanos: stat.Ctim.Nano()}
}

func linksOf(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }
