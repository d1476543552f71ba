package native

import "golang.org/x/sys/windows"

func (d disk) room() (int64, error) {
	dir, err := windows.UTF16PtrFromString(d.dir)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(dir, &free, nil, nil)
	return int64(free), err //nolint:gosec // No disk is that large.
}
