package index

import (
	"strings"
	"unicode/utf8"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/sqlitedb"
)

// How much of the text around a match a hit shows.
const (
	beforeBytes = 60
	afterBytes  = 160
)

// Search finds at most limit titles and messages that have every word of the query:
// titles first, in the order of the list, and then the messages that were synced last.
func (ix *Index) Search(typed string, limit int) ([]api.SearchHit, error) {
	if len(typed) > api.MaxNameBytes {
		return nil, api.Errorf(api.Limit, "a search cannot be longer than %d bytes; use fewer words", api.MaxNameBytes)
	}
	found := finder{query: parseQuery(typed), limit: limit, hits: []api.SearchHit{}}
	if len(found.query) == 0 {
		return found.hits, nil
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if err := ix.db.Query("SELECT id, title, 0, title FROM threads"+listOrder, nil, found.add); err != nil {
		return nil, err
	}
	err := ix.withWords(func() error {
		return ix.db.Query(`SELECT thread, title, message, text
			FROM words CROSS JOIN texts ON texts.id = words.rowid CROSS JOIN threads ON threads.id = thread
			WHERE words MATCH ? ORDER BY words.rowid DESC`, []any{found.query.expression()}, found.add)
	})
	return found.hits, err
}

type finder struct {
	query query
	limit int
	hits  []api.SearchHit
	pacer pace.Pacer
}

// add takes a title that may match, or a message that does.
func (f *finder) add(row sqlitedb.Row) error {
	if len(f.hits) >= f.limit {
		return sqlitedb.ErrStop
	}
	var hit api.SearchHit
	var text string
	if err := row.Scan(&hit.Thread, &hit.Title, &hit.Message, &text); err != nil {
		return err
	}
	if hit.Message == 0 && !f.query.matches(text, &f.pacer) {
		return nil
	}
	start, end, _ := f.query[0].find(text, &f.pacer)
	end = min(end, start+api.MaxNameBytes*utf8.UTFMax)
	hit.Before = oneLine(text[max(start-beforeBytes, 0):start])
	hit.Match = oneLine(text[start:end])
	hit.After = oneLine(text[end:min(end+afterBytes, len(text))])
	f.hits = append(f.hits, hit)
	return nil
}

var spaces = lazy.Regexp(`\s+`)

// oneLine also drops the halves of characters at the ends of a cut.
func oneLine(text string) string {
	return spaces().ReplaceAllString(strings.ToValidUTF8(text, ""), " ")
}
