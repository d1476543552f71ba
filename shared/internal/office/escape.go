package office

import (
	"strings"

	"bobbin/shared/internal/lazy"
)

// escaping says whether text is kept from being read as Markdown.
type escaping bool

var (
	// inlineMarks also matches an underscore inside a word, which marks nothing and is common in a URL.
	inlineMarks = lazy.Regexp("[[:alnum:]](?:_+[[:alnum:]])+|[\\\\`*_\\[\\]<~]|&#?\\w+;")
	blockMarks  = lazy.Regexp(`(?m)^[ \t]*(?:[-+#=|:>]|\d+[.)])`)
)

func (on escaping) inline(text string) string {
	if !on {
		return text
	}
	return inlineMarks().ReplaceAllStringFunc(text, func(mark string) string {
		if len(mark) > 1 && !strings.HasPrefix(mark, "&") {
			return mark
		}
		return `\` + mark
	})
}

func (on escaping) lineStarts(text string) string {
	if !on {
		return text
	}
	return blockMarks().ReplaceAllStringFunc(text, func(start string) string {
		last := len(start) - 1
		return start[:last] + `\` + start[last:]
	})
}
