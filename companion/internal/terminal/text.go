// Package terminal shows text that may be hostile, and asks the user.
package terminal

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// acts reports whether a terminal would obey a character, or reorder a line by it, instead of showing it.
func acts(char rune) bool {
	return (unicode.IsControl(char) && char != '\n' && char != '\t') || unicode.Is(unicode.Bidi_Control, char)
}

// Text spells out what a terminal would obey, but for tabs and line ends.
func Text(text string) string {
	var shown strings.Builder
	for at, char := range text {
		if acts(char) && !strings.HasPrefix(text[at:], "\r\n") {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(char), "'"))
		} else {
			shown.WriteRune(char)
		}
	}
	return shown.String()
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// Line is Text on one line, of at most so many characters.
func Line(text string, most int) string {
	line := Text(lineBreaks.Replace(strings.TrimSpace(text)))
	if clipped := fmt.Sprintf("%.*s", most, line); clipped != line {
		return fmt.Sprintf("%.*s…", most-1, line)
	}
	return line
}

var styling = regexp.MustCompile(`\x1b\[[0-9;:?]*[A-Za-z]`)

// Output is Text for what a command wrote, whose colours and progress bars are no use spelled out.
func Output(text string) string {
	return Text(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(styling.ReplaceAllString(text, "")))
}

// JSON is one line that decodes to the value, and that no terminal obeys.
func JSON(value any) string {
	encoded, _ := json.Marshal(value) // The API's types hold nothing that JSON cannot.
	var line strings.Builder
	for _, char := range string(encoded) {
		if acts(char) {
			fmt.Fprintf(&line, `\u%04x`, char)
		} else {
			line.WriteRune(char)
		}
	}
	return line.String() + "\n"
}
