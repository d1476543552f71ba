package changes

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bobbin/shared/api"
	"bobbin/shared/internal/linediff"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

const (
	// MaxDiffBytes and maxDiffLines bound each version that is compared.
	MaxDiffBytes = 4 << 20
	maxDiffLines = 200_000

	maxShownLines = 10_000
	maxLineBytes  = 4000
	contextLines  = 3
)

// Side is one version of a file.
type Side struct {
	entry *workspace.File
	text  string
	// unfit says why it cannot be compared.
	unfit  string
	marked bool
}

var tooLarge = fmt.Sprintf("Files of more than %d MiB or %d lines are not compared.", MaxDiffBytes>>20, maxDiffLines)

// Read takes an entry, or nil for a file that is not there.
func Read(tree workspace.Tree, entry *workspace.File) (Side, error) {
	if entry == nil || entry.Mode.IsDir() {
		return Side{entry: entry}, nil
	}
	if entry.Size > MaxDiffBytes {
		return Side{entry: entry, unfit: tooLarge}, nil
	}
	content := make([]byte, entry.Size)
	_, err := io.ReadFull(io.NewSectionReader(tree.Reader(*entry), 0, entry.Size), content)
	side := Unsaved(content)
	side.entry = entry
	return side, err
}

// Unsaved is content that is in no tree.
func Unsaved(content []byte) Side {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	switch {
	case len(content) > MaxDiffBytes || bytes.Count(decoded, []byte("\n")) > maxDiffLines:
		return Side{unfit: tooLarge}
	case err != nil || bytes.IndexByte(decoded, 0) >= 0:
		return Side{unfit: "It is not text, so there are no lines to compare."}
	}
	return Side{text: string(decoded), marked: !bytes.Equal(content, decoded)}
}

// Count is nil for versions that cannot be compared.
func Count(before, after Side) *api.LineCount {
	if before.unfit != "" || after.unfit != "" {
		return nil
	}
	return new(linediff.Compare(before.text, after.text).Count())
}

// Compare shows how two versions differ, and says what it cannot show.
func Compare(before, after Side, whole bool) api.Diff {
	diff := api.Diff{Hunks: []api.Hunk{}}
	note := func(holds bool, text string) {
		if holds {
			diff.Notes = append(diff.Notes, text)
		}
	}
	was, is := before.sort(), after.sort()
	note(was != is && was != "" && is != "", fmt.Sprintf("It was %s, and is now %s.", was, is))
	note(was == is && is == aLink || was+is == aLink, "It is a link, and what shows is its target.")
	note(was+is == aFolder, "It is an empty folder.")
	if before.unfit != "" || after.unfit != "" {
		note(true, max(before.unfit, after.unfit))
		return diff
	}
	context := contextLines
	if whole {
		context = maxDiffLines
	}
	hunks, cut := linediff.Compare(before.text, after.text).Hunks(context, maxShownLines)
	diff.Hunks = hunks
	note(cut, fmt.Sprintf("Only the first %d lines are shown.", maxShownLines))
	note(clipLines(hunks), "Very long lines are cut short.")
	note(!utf8.ValidString(before.text) || !utf8.ValidString(after.text), "It is not UTF-8, so some characters show as �.")
	note(before.text != "" && after.text != "" && before.marked != after.marked, "Its byte order mark or encoding has changed.")
	return diff
}

const aLink, aFolder = "a link", "an empty folder"

func (s Side) sort() string {
	switch {
	case s.entry == nil:
		return ""
	case s.entry.IsLink():
		return aLink
	case s.entry.Mode.IsDir():
		return aFolder
	}
	return fmt.Sprintf("a file with the permissions %o", s.entry.Mode.Perm())
}

func clipLines(hunks []api.Hunk) (clipped bool) {
	for _, hunk := range hunks {
		for at, line := range hunk.Lines {
			if len(line.Text) > maxLineBytes {
				body := strings.TrimRight(line.Text, "\r\n")
				hunk.Lines[at].Text, clipped = transcript.Clip(body, maxLineBytes)+line.Text[len(body):], true
			}
		}
	}
	return clipped
}
