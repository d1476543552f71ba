package main

import (
	"strings"
	"testing"
)

func TestReportShowsFailuresSkipsAndCrashes(t *testing.T) {
	events := `
		{"Action":"output","Package":"a","Test":"Passes","Output":"chatter\n"}
		{"Action":"output","Package":"a","Test":"Fails","Output":"=== RUN   Fails\n"}
		{"Action":"output","Package":"a","Test":"Fails","Output":"got 1, want 2\n"}
		{"Action":"output","Package":"b","Test":"Passes","Output":"panic: test timed out\n"}
		{"Action":"pass","Package":"a","Test":"Passes"}
		{"Action":"fail","Package":"a","Test":"Fails"}
		{"Action":"output","Package":"a","Test":"Skips","Output":"no Ollama\n"}
		{"Action":"skip","Package":"a","Test":"Skips"}
		{"Action":"output","Package":"a","Output":"FAIL a\n"}
		{"Action":"build-output","ImportPath":"c","Output":"c.go:1: undefined: x\n"}`
	want := "got 1, want 2\nno Ollama\nFAIL a\nc.go:1: undefined: x\npanic: test timed out\n1 passed, 1 failed, 1 skipped\n"
	var out strings.Builder
	if err := report(strings.NewReader(events), &out); err != nil || out.String() != want {
		t.Errorf("report = %q, %v; want %q", out.String(), err, want)
	}
}
