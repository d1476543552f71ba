package api

import (
	"strconv"
	"strings"
)

// TaskEnd is how a task ended.
type TaskEnd string

// The ways for a task to end.
const (
	TaskDone    TaskEnd = "done"
	TaskStopped TaskEnd = "stopped"
)

// A task's id holds its parent's, so no record of whose it is can be missing or out of date.
const taskMark = "_"

// TaskThread is the id of a thread's task with a number.
func TaskThread(parent string, number int64) string {
	return parent + taskMark + strconv.FormatInt(number, 10)
}

// ParentOf gives the thread that started a task, and the task's number there. For any other thread, both are zero.
func ParentOf(thread string) (parent string, number int64) {
	at := strings.LastIndex(thread, taskMark)
	if at < 0 {
		return "", 0
	}
	number, _ = strconv.ParseInt(thread[at+len(taskMark):], 10, 64) // No task has the number 0.
	return thread[:at], number
}

// RootOf is the thread itself, or for a task the user's own thread above it, whose rights and limits it shares.
func RootOf(thread string) string {
	root, _, _ := strings.Cut(thread, taskMark)
	return root
}

// TaskDepth is 0 for the user's own thread, 1 for its tasks, and so on.
func TaskDepth(thread string) int { return strings.Count(thread, taskMark) }

// IsBelow reports whether a thread is a task of another, or of its tasks.
func IsBelow(thread, above string) bool { return strings.HasPrefix(thread, above+taskMark) }

// HoldsTask reports whether the thread is a task that cannot go on until the user acts.
func (t ThreadSummary) HoldsTask() bool {
	return t.Parent != "" && t.Ended == "" && t.Status != StatusRunning && t.Status != StatusIdle
}
