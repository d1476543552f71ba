package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func moment(millis int64) string { return time.UnixMilli(millis).Format("2006-01-02 15:04") }

// pathText quotes a path that would not show as it is.
func pathText(path string) string {
	if quoted := strconv.Quote(path); quoted != `"`+path+`"` {
		return quoted
	}
	return path
}

func indented(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}
