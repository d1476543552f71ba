package bundle

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"bobbin/shared/internal/plaintext"
	"bobbin/shared/transcript"
)

// Markdown writes a transcript for people to read. Whatever a user, a model, a tool or
// a page wrote goes inside a fence or is escaped, so none of it can become markup.
type Markdown struct{ out *bufio.Writer }

// NewMarkdown starts a transcript. Call Close to end it.
func NewMarkdown(to io.Writer, title string) *Markdown {
	m := &Markdown{out: bufio.NewWriter(to)}
	fmt.Fprintf(m.out, "# %s\n", inline(cmp.Or(title, "Untitled thread")))
	return m
}

// Add appends a message.
func (m *Markdown) Add(message transcript.Message) error {
	switch message.Role {
	case transcript.RoleSetup:
		return nil
	case transcript.RoleTool:
	default:
		fmt.Fprintf(m.out, "\n## %s\n\n%s\n", heading(message), time.UnixMilli(message.Time).UTC().Format("2006-01-02 15:04 UTC"))
	}
	if tab := message.Tab; tab != nil && tab.URL != "" {
		m.fenced("Shared tab:", tab.URL)
	}
	for _, mention := range message.Mentions {
		if mention.Tab != nil {
			m.fenced("Mentioned tab:", mention.Tab.URL)
		} else if mention.Excerpt != nil {
			m.fenced(fmt.Sprintf("Selected in %s:", inline(mention.Excerpt.Path)), mention.Excerpt.Text)
		}
	}
	if len(message.Files) > 0 {
		m.fenced("Attached:", strings.Join(message.Files, "\n"))
	}
	for _, block := range message.Blocks {
		switch {
		case block.Call != nil:
			m.fenced(fmt.Sprintf("Call of %s:", inline(block.Call.Name)), block.Call.Arguments)
		case block.Result != nil:
			m.fenced(fmt.Sprintf("Result of %s (%s):", inline(block.Result.Name), inline(string(block.Result.Outcome))), block.Text)
		case block.Image != nil:
			fmt.Fprintf(m.out, "\nAn image of %d by %d pixels, which only a bundle holds.\n", block.Image.Width, block.Image.Height)
		case block.Text == "":
		case block.Type == transcript.BlockReasoning:
			m.fenced("Reasoning:", block.Text)
		default:
			m.fenced("", block.Text)
		}
	}
	_, err := m.out.Write(nil) // A bufio.Writer keeps its first error.
	return err
}

// Close ends the transcript, with a warning if there is one.
func (m *Markdown) Close(warning string) error {
	if warning != "" {
		fmt.Fprintf(m.out, "\n## Warning\n\n%s\n", inline(warning))
	}
	return m.out.Flush()
}

func heading(message transcript.Message) string {
	text := "Bobbin's note to the model"
	switch message.Role {
	case transcript.RoleUser:
		text = "User"
	case transcript.RoleAssistant:
		text = "Assistant"
	case transcript.RoleSummary:
		text = "Summary of earlier messages"
	default:
	}
	if message.Source != nil {
		text += " (" + inline(message.Source.Model) + ")"
	}
	if message.Partial || message.Clipped {
		text += ", unfinished"
	}
	return text
}

// fenced writes text in a fence that is longer than any run of backticks in it.
func (m *Markdown) fenced(label, text string) {
	longest, run := 2, 0
	for at := range len(text) {
		if run++; text[at] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if label != "" {
		fmt.Fprintf(m.out, "\n%s\n", label)
	}
	fence := strings.Repeat("`", longest+1)
	fmt.Fprintf(m.out, "\n%stext\n%s\n%s\n", fence, strings.Map(visible, strings.TrimSuffix(text, "\n")), fence)
}

// visible replaces the characters with which text could drive a terminal that shows the file.
func visible(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' {
		return unicode.ReplacementChar
	}
	return r
}

// inline puts text on one line, and escapes what could start markup or a link in it.
func inline(text string) string {
	var escaped strings.Builder
	for _, r := range plaintext.OneLine(text) {
		if strings.ContainsRune("\\`*_[]<>#&~|$:@.", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(visible(r))
	}
	return escaped.String()
}

// FileName makes a name that any system accepts from a title. It has no extension.
func FileName(title string) string {
	const nameBytes = 80
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	// The prefix also keeps it from being a name that Windows reserves, such as CON.
	return strings.TrimSuffix(transcript.Clip("bobbin-"+cmp.Or(strings.Join(words, "-"), "thread"), nameBytes), "-")
}
