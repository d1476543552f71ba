package transcript

import "unicode/utf8"

// Clip returns the longest start of text that fits in size bytes and splits no character.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
