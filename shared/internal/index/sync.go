package index

import (
	"iter"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// maxResultBytes is how much of each tool result can be found.
const maxResultBytes = 8 << 10

// Sync does what Put does, and brings the thread's text in step with line: its current
// messages, newest first. It reads line only as far as the newest message that it has.
//
// An error from line changes nothing. It comes back wrapped as api.Internal, so that a
// damaged thread is not taken for a damaged index. Line must not call the Index.
func (ix *Index) Sync(summary api.ThreadSummary, line iter.Seq2[transcript.Message, error]) error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.withWords(func() error {
		return ix.db.Tx(func() error {
			if err := ix.syncTexts(summary.ID, line); err != nil {
				return err
			}
			if err := ix.put(summary); err != nil {
				return err
			}
			return ix.db.Exec("UPDATE threads SET synced = head WHERE id = ? AND synced IS NOT head", summary.ID)
		})
	})
}

func (ix *Index) syncTexts(thread string, line iter.Seq2[transcript.Message, error]) error {
	var lastRow int64
	if _, err := ix.db.Get("SELECT max(id) FROM texts", nil, &lastRow); err != nil {
		return err
	}
	shared, err := ix.addTexts(thread, line, lastRow)
	if err != nil {
		return err
	}
	if err := ix.dropTexts(thread, shared, lastRow); err != nil {
		return err
	}
	return ix.feedWords("INSERT INTO words (rowid, folded) VALUES (?, ?)", "SELECT id, text FROM texts WHERE id > ? ORDER BY id", lastRow)
}

// addTexts stores the line's new messages in rows after lastRow, and returns the id of
// the newest message that was there before, or 0.
//
// FTS5 is quick only with rising rows, and a search lists the highest first. So rows are
// given out downwards, from a height that leaves room for every older message.
func (ix *Index) addTexts(thread string, line iter.Seq2[transcript.Message, error], lastRow int64) (int64, error) {
	var row int64
	var pacer pace.Pacer
	for message, err := range line {
		if err != nil {
			return 0, api.Errorf(api.Internal, "read the thread for the search index: %w", err)
		}
		pacer.Step()
		known, err := ix.db.Get("SELECT 1 FROM texts WHERE thread = ? AND message = ? AND time = ?", []any{thread, message.ID, message.Time})
		if known || err != nil {
			return message.ID, err
		}
		text := searchableText(message)
		if text == "" {
			continue
		}
		if row == 0 {
			row = lastRow + min(message.ID, api.MaxRevisions*api.MaxCalls)
		}
		if err := ix.db.Exec("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", row, thread, message.ID, message.Time, text); err != nil {
			return 0, err
		}
		row--
	}
	return 0, nil
}

// dropTexts removes a thread's messages after one, from the rows up to lastRow.
func (ix *Index) dropTexts(thread string, after, lastRow int64) error {
	const rows = " FROM texts INDEXED BY texts_by_message WHERE thread = ? AND message > ? AND id <= ?"
	err := ix.feedWords("INSERT INTO words (words, rowid, folded) VALUES ('delete', ?, ?)", "SELECT id, text"+rows+" ORDER BY message", thread, after, lastRow)
	if err != nil {
		return err
	}
	return ix.db.Exec("DELETE"+rows, thread, after, lastRow)
}

// feedWords runs statement with the id and the words of each text that query selects.
func (ix *Index) feedWords(statement, query string, args ...any) error {
	var pacer pace.Pacer
	return ix.db.Query(query, args, func(row sqlitedb.Row) error {
		var id int64
		var text string
		if err := row.Scan(&id, &text); err != nil {
			return err
		}
		var words strings.Builder
		words.Grow(len(text))
		for word := range wordsOf(text, &pacer) {
			words.Write(word.folded)
			words.WriteByte(' ')
		}
		return ix.db.Exec(statement, id, words.String())
	})
}

func searchableText(message transcript.Message) string {
	switch message.Role {
	case transcript.RoleUser, transcript.RoleAssistant:
		return message.Text()
	case transcript.RoleTool:
		var parts []string
		for _, block := range message.Blocks {
			parts = append(parts, strings.ToValidUTF8(block.Text[:min(len(block.Text), maxResultBytes)], ""))
		}
		return strings.Join(parts, "\n\n")
	default:
		return ""
	}
}
