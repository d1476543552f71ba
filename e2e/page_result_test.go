package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// pageResult is the text of a tool's result.
type pageResult struct {
	t    *testing.T
	text string
}

var (
	outcomePrefix = regexp.MustCompile(`^(error|denied|stopped|unknown):`)
	refInLine     = regexp.MustCompile(`\[(e\d+)\]`)
)

func (r pageResult) is(outcome string, parts ...string) pageResult {
	r.t.Helper()
	if got := outcomePrefix.FindString(r.text); got != outcome {
		r.t.Fatalf("The result starts with %q, want %q.", got, outcome)
	}
	for _, part := range parts {
		if !strings.Contains(r.text, part) {
			r.t.Errorf("The result lacks %q.", part)
		}
	}
	return r
}

func (r pageResult) ok(parts ...string) pageResult {
	r.t.Helper()
	return r.is("", parts...)
}

func (r pageResult) fails(parts ...string) pageResult {
	r.t.Helper()
	return r.is("error:", parts...)
}

func (r pageResult) omits(parts ...string) pageResult {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.text, part) {
			r.t.Errorf("The result holds %q.", part)
		}
	}
	return r
}

// ref is the ref on the last line that matches a pattern and has one.
func (r pageResult) ref(pattern string) string {
	r.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for _, line := range slices.Backward(strings.Split(r.text, "\n")) {
		if found := refInLine.FindStringSubmatch(line); found != nil && wanted.MatchString(line) {
			return found[1]
		}
	}
	r.t.Fatalf("No line with a ref matches %q in:\n%.2000s", pattern, r.text)
	return ""
}

// number is the number that follows the first occurrence of a prefix.
func (r pageResult) number(prefix string) (number int) {
	r.t.Helper()
	_, rest, _ := strings.Cut(r.text, prefix)
	if _, err := fmt.Sscanf(rest, "%d", &number); err != nil {
		r.t.Fatalf("No number follows %q.", prefix)
	}
	return number
}

// lines is what the result shows of a page, below its heading, with [ref] for every ref.
func (r pageResult) lines() []string {
	lines := strings.Split(refInLine.ReplaceAllString(r.text, "[ref]"), "\n")
	return lines[min(3, len(lines)-1) : len(lines)-1]
}

func (r pageResult) shows(want string) {
	r.t.Helper()
	if got := strings.Join(r.ok().lines(), "\n"); got != strings.TrimSpace(want) {
		r.t.Errorf("The page reads\n%s\nwant\n%s", got, strings.TrimSpace(want))
	}
}
