package mcpclient

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// extension/mcp/conceal.ts does the same in the browser. The contract suite holds both to it.
var (
	// A token is a comment or a code fence, a text with the colon that makes it a name, or a bare word.
	token     = regexp.MustCompile("(//.*|/\\*(?s:.*?)(?:\\*/|$)|```\\w*)|" + `("(?:[^"\\\n]|\\.)*"?)(\s*:)?|[^\s\p{Z}\p{Cf}{}\[\]:,]+|[\p{Z}\p{Cf}]`)
	literal   = regexp.MustCompile(`^(true|false|null)$`)
	number    = regexp.MustCompile(`^-?[\d.]+$`)
	blank     = regexp.MustCompile(`^[\s\p{Z}\p{Cf}]+|[\s\p{Z}\p{Cf}]+$`)
	bareURL   = regexp.MustCompile(`^[\s\p{Z}\p{Cf}]*\w+://\S+\s*$`)
	origin    = regexp.MustCompile(`(?i)^(https?://)([^/?#\s]*@)?([^/?#\s]*)`)
	firstWord = regexp.MustCompile(`^([^\s=]{1,200})(\s|$)`)
	mark      = regexp.MustCompile(`"#(\d+) (?:[^"\\]|\\.)*"`)
)

// conceal puts a mark in place of each text of a configuration, as mcp.parse expects, and keeps its lines.
func conceal(config string) (concealed string, texts []string) {
	if bareURL.MatchString(config) {
		config = `{"url":` + quote(config) + `}`
	}
	var name string
	return token.ReplaceAllStringFunc(config, func(found string) string {
		var text string
		switch parts := token.FindStringSubmatch(found); {
		case parts[1] != "" || blank.MatchString(found):
			return " " + strings.Repeat("\n", strings.Count(found, "\n"))
		case literal.MatchString(found), number.MatchString(found) && name == "timeout":
			return found
		case number.MatchString(found):
			text = found
		case json.Unmarshal([]byte(parts[2]), &text) != nil:
			return "?"
		case parts[3] != "":
			name = strings.ToLower(text)
			return found
		}
		text = blank.ReplaceAllString(text, "")
		texts = append(texts, text)
		marked := fmt.Sprintf("#%d %s", len(texts)-1, shown(name, text))
		name = "" // The rest of a command that is a list may hold a token.
		return quote(marked)
	}), texts
}

func shown(name, text string) string {
	if strings.Contains(text, "${") {
		return "${"
	}
	switch name {
	case "url", "serverurl", "httpurl":
		if parts := origin.FindStringSubmatch(text); parts != nil && parts[2] != "" {
			return parts[1] + "user@" + parts[3]
		} else if parts != nil {
			return parts[0]
		}
	case "type", "transport", "command":
		if parts := firstWord.FindStringSubmatch(text); parts != nil {
			return parts[1]
		}
	}
	return ""
}

func fill(launch string, texts []string) string {
	return mark.ReplaceAllStringFunc(launch, func(found string) string {
		at, _ := strconv.Atoi(mark.FindStringSubmatch(found)[1])
		return quote(texts[at])
	})
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) //nolint:errchkjson // A string cannot fail.
	return string(quoted)
}
