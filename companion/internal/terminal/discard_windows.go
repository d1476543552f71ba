package terminal

import "golang.org/x/sys/windows"

func discardInput(terminal uintptr) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(terminal))
}
