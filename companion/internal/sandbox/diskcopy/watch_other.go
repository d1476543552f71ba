//go:build !linux

package diskcopy

import "os"

// watch cannot tell here, so every command is followed by a scan.
type watch struct{}

func newWatch() *watch              { return &watch{} }
func (*watch) add(*os.Root, string) {}
func (*watch) sawAny() bool         { return true }
func (*watch) close()               {}
