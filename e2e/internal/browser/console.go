package browser

import (
	"regexp"
	"strings"
	"sync"
)

// consoleLog collects Chromium's own log. That has the console of every page and
// worker, dead ones too, and needs no debugger that would keep a worker alive.
type consoleLog struct {
	mu   sync.Mutex
	text strings.Builder
}

var entryHead = regexp.MustCompile(`^\[[\d:/.]+:[A-Z]+:[^\]]*\]`)

func (l *consoleLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(data)
}

func (l *consoleLog) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Len()
}

// since returns the console messages and crashes from an offset on. An entry can span lines.
func (l *consoleLog) since(offset int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var kept strings.Builder
	keep := false
	for line := range strings.Lines(l.text.String()[offset:]) {
		if head := entryHead.FindString(line); head != "" {
			keep = strings.Contains(head, ":CONSOLE") || strings.Contains(head, ":FATAL:")
		}
		if keep {
			kept.WriteString(line)
			keep = !strings.Contains(line, `", source: `)
		}
	}
	return kept.String()
}
