package index

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/internal/pace"
)

// wordsVersion must change whenever any text would be given other words.
const wordsVersion = "1"

const (
	// maxWordBytes is how much of a word counts.
	maxWordBytes = 128
	paceBytes    = 16 << 10
)

// word is a unit of search. In a script that is written without spaces it is one
// character, so that any run of characters can be found as a phrase. So is a symbol.
type word struct {
	// folded has no case or accents, and is valid until the next word.
	folded []byte
	// start and end are byte offsets in the text.
	start, end int
	// spelled means that it is a run of letters and digits, which a prefix can stand for.
	spelled bool
}

// role is what a character does to the word before it.
type role int

const (
	separates role = iota
	spells
	standsAlone
	// attaches is a part of the character before it.
	attaches
	ignored
)

// wordsOf cuts text into words. SQLite's own tokenizers cannot: one takes a sentence of
// Chinese or Thai for a word, and the other finds nothing shorter than three characters.
func wordsOf(text string, pacer *pace.Pacer) iter.Seq[word] {
	return func(yield func(word) bool) {
		cut := cutter{yield: yield}
		for start, nextPace := 0, 0; start < len(text) && !cut.stopped; {
			if start >= nextPace {
				pacer.Step()
				nextPace += paceBytes
			}
			char, size := utf8.DecodeRuneInString(text[start:])
			if parts := decompose(char, text[start:]); parts == "" {
				cut.add(char, start, start+size)
			} else {
				for _, part := range parts {
					cut.add(part, start, start+size)
				}
			}
			start += size
		}
		cut.finish()
	}
}

// decompose gives the plainer characters that the first of text stands for, if any.
func decompose(char rune, text string) string {
	const firstSyllable, lastSyllable = '가', '힣'
	switch {
	case char < utf8.RuneSelf, char == utf8.RuneError:
		return ""
	case char >= firstSyllable && char <= lastSyllable: // Hangul is decomposed by rule, not by table.
		return norm.NFD.String(string(char))
	}
	return string(norm.NFKD.PropertiesString(text).Decomposition())
}

type cutter struct {
	yield   func(word) bool
	stopped bool
	word    word
}

func (c *cutter) add(char rune, start, end int) {
	does := roleOf(char)
	switch {
	case does == separates:
		c.finish()
		return
	case does == standsAlone, does == spells && !c.word.spelled:
		c.finish()
		c.word.start, c.word.spelled = start, does == spells
	case len(c.word.folded) == 0:
		return
	}
	c.word.end = end
	if does != ignored && len(c.word.folded) < maxWordBytes {
		c.word.folded = appendFolded(c.word.folded, char)
	}
}

func (c *cutter) finish() {
	if len(c.word.folded) > 0 && !c.stopped {
		c.stopped = !c.yield(c.word)
	}
	c.word = word{folded: c.word.folded[:0]}
}

// symbols keeps "c++" and "$5" exact. Other ASCII punctuation only parts words.
const symbols = "#$+<=>"

func roleOf(char rune) role {
	switch {
	case char >= 'a' && char <= 'z', char >= 'A' && char <= 'Z', char >= '0' && char <= '9':
		return spells
	case char < utf8.RuneSelf && strings.ContainsRune(symbols, char):
		return standsAlone
	case char < utf8.RuneSelf, char == '\u200b', char == utf8.RuneError:
		return separates
	}
	return roleBeyondASCII(char)
}

func roleBeyondASCII(char rune) role {
	switch {
	case unicode.In(char, accents, unicode.Cf):
		return ignored
	case unicode.Is(characterParts, char):
		return attaches
	case unicode.IsPunct(char):
		return separates
	case unicode.IsSymbol(char), unicode.In(char, unspaced...):
		return standsAlone
	case unicode.IsLetter(char), unicode.IsNumber(char):
		return spells
	case unicode.IsMark(char):
		return attaches
	}
	return separates
}

func appendFolded(folded []byte, char rune) []byte {
	char = unicode.ToLower(unicode.ToUpper(char))
	if char >= utf8.RuneSelf {
		if plain, ok := plainLetters[char]; ok {
			return append(folded, plain...)
		}
	}
	return utf8.AppendRune(folded, char)
}
