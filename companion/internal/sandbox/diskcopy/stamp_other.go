//go:build !linux && !darwin

package diskcopy

import "io/fs"

func stampOf(info fs.FileInfo) stamp {
	return stamp{size: info.Size(), nanos: info.ModTime().UnixNano()}
}

func linksOf(fs.FileInfo) int { return 1 }
