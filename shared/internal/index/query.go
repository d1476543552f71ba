package index

import (
	"slices"
	"strings"

	"bobbin/shared/internal/pace"
)

// phrase is what was typed between spaces: words that must follow one another.
type phrase struct {
	words []string
	// prefix lets the last word go on.
	prefix bool
}

// query matches a text that has all of its phrases.
type query []phrase

func parseQuery(typed string) query {
	var q query
	for field := range strings.FieldsSeq(typed) {
		var p phrase
		for word := range wordsOf(field, new(pace.Pacer)) {
			p.words, p.prefix = append(p.words, string(word.folded)), word.spelled
		}
		if len(p.words) > 0 {
			q = append(q, p)
		}
	}
	return q
}

// expression is the query for FTS5. No word holds a quote, so nothing typed can become syntax.
func (q query) expression() string {
	var out strings.Builder
	for _, p := range q {
		out.WriteString(` "` + strings.Join(p.words, " ") + `"`)
		if p.prefix {
			out.WriteByte('*')
		}
	}
	return out.String()
}

// find gives the byte range of the phrase's first match in text.
func (p phrase) find(text string, pacer *pace.Pacer) (start, end int, found bool) {
	type attempt struct{ start, matched int }
	var attempts []attempt
	for word := range wordsOf(text, pacer) {
		attempts = slices.DeleteFunc(append(attempts, attempt{start: word.start}), func(a attempt) bool {
			return !p.accepts(a.matched, word.folded)
		})
		for i := range attempts {
			if attempts[i].matched++; attempts[i].matched == len(p.words) {
				return attempts[i].start, word.end, true
			}
		}
	}
	return 0, 0, false
}

func (p phrase) accepts(position int, folded []byte) bool {
	wanted := p.words[position]
	if p.prefix && position == len(p.words)-1 {
		folded = folded[:min(len(folded), len(wanted))]
	}
	return string(folded) == wanted
}

func (q query) matches(text string, pacer *pace.Pacer) bool {
	for _, p := range q {
		if _, _, found := p.find(text, pacer); !found {
			return false
		}
	}
	return true
}
