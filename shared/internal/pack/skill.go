package pack

import (
	"bytes"
	"cmp"
	"io"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/transcript"
)

const (
	maxSkillBytes       = 256 << 10
	maxFrontMatterBytes = 16 << 10
	maxNameLength       = 64
	// The specification allows 1,024 characters, and skills in use exceed that.
	maxDescriptionBytes = 4 << 10
	maxRemarkBytes      = 2 << 10
)

func (f file) readText(most int64) (string, error) {
	data, err := f.readAll(most)
	if err == nil {
		data, err = io.ReadAll(plaintext.NewReader(bytes.NewReader(data), ""))
	}
	return string(data), err
}

var frontMatter = lazy.Regexp(`(?s)^\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)`)

func (c *Candidate) readSkill(folder string) error {
	text, err := c.find(skillFile).readText(maxSkillBytes)
	if err != nil {
		return err
	}
	found := frontMatter().FindStringSubmatch(transcript.Clip(text, maxFrontMatterBytes))
	if found == nil {
		return invalid("%s must start with a name and a description between two lines of ---, within %d KiB", skillFile, maxFrontMatterBytes>>10)
	}
	fields, err := readFields(found[1])
	if err != nil {
		return err
	}
	c.Instructions = strings.TrimSpace(text[len(found[0]):])
	c.Pack = api.Pack{
		Name: Name(cmp.Or(fields["name"], folder)), Description: transcript.Clip(fields["description"], maxDescriptionBytes),
		License: transcript.Clip(fields["license"], maxRemarkBytes), Compatibility: transcript.Clip(fields["compatibility"], maxRemarkBytes),
		Unlisted: strings.EqualFold(fields["disable-model-invocation"], "true"),
	}
	c.Notes = append(c.Notes, dialectNotes(fields, c.Instructions)...)
	switch length := len([]rune(c.Pack.Name)); {
	case length == 0 || length > maxNameLength:
		return invalid("%s needs a name of 1 to %d letters, digits and hyphens", skillFile, maxNameLength)
	case c.Pack.Description == "":
		return invalid("%s has no description, which tells the model when to use it", skillFile)
	}
	return nil
}

// Name gives the one spelling of a pack's name: lower-case words, joined by hyphens.
func Name(text string) string {
	return strings.Join(strings.FieldsFunc(norm.NFC.String(strings.ToLower(text)), func(char rune) bool {
		return !unicode.In(char, unicode.Letter, unicode.Mark, unicode.Digit)
	}), "-")
}

var topKey = lazy.Regexp(`(?m)^([\w-]+):[ \t]*`)

// readFields gives each field that is text on one line. Skills in use have front matter that is not YAML,
// mostly for a colon in a description. Then each field is read alone, and one that still fails is taken as it stands.
func readFields(text string) (map[string]string, error) {
	fields := map[string]string{}
	err := decodeFields(text, fields)
	if err == nil {
		return fields, nil
	}
	keys := topKey().FindAllStringSubmatchIndex(text, -1)
	for at, key := range keys {
		end := len(text)
		if at+1 < len(keys) {
			end = keys[at+1][0]
		}
		if decodeFields(text[key[0]:end], fields) != nil {
			fields[text[key[2]:key[3]]] = plaintext.OneLine(text[key[1]:end])
		}
	}
	if fields["description"] == "" {
		return nil, invalid("the front matter of %s cannot be read (%s)", skillFile, plaintext.OneLine(err.Error()))
	}
	return fields, nil
}

// decodeFields stops at nodes, so no alias is ever expanded.
func decodeFields(text string, into map[string]string) error {
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(text), &nodes); err != nil {
		return err
	}
	for key, node := range nodes {
		if node = *cmp.Or(node.Alias, &node); node.ShortTag() != "!!null" {
			into[key] = plaintext.OneLine(node.Value)
		}
	}
	return nil
}
