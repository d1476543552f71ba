//go:build !windows

package native

import "golang.org/x/sys/unix"

func (d disk) room() (int64, error) {
	var stats unix.Statfs_t
	err := unix.Statfs(d.dir, &stats)
	return int64(stats.Bavail) * int64(stats.Bsize), err //nolint:gosec,unconvert // The types differ between systems.
}
