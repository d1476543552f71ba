package sqlitedb

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"bobbin/shared/api"
)

// JSON marks an argument to store as JSON text, or a pointer to decode a column into.
type JSON struct{ Value any }

// Row is the current row of a query.
type Row struct{ statement *sqlite3.Stmt }

// ErrStop ends a Query early, without an error.
var ErrStop = errors.New("stop")

// Script runs statements that take no arguments, without keeping them prepared.
func (db *DB) Script(sql string) error {
	return db.use(func() error { return db.conn.Exec(sql) })
}

// Exec runs one statement. Arguments are nil, bool, int, int64, string, []byte or JSON.
func (db *DB) Exec(sql string, args ...any) error {
	return db.Query(sql, args, func(Row) error { return nil })
}

// Change is Exec that reports whether a row was changed. RETURNING would build a temporary table for that.
func (db *DB) Change(sql string, args ...any) (changed bool, err error) {
	err = db.Exec(sql, args...)
	return err == nil && db.conn.Changes() > 0, err
}

// Insert is Exec that gives the new row's id.
func (db *DB) Insert(sql string, args ...any) (id int64, err error) {
	if err = db.Exec(sql, args...); err == nil {
		id = db.conn.LastInsertRowID()
	}
	return id, err
}

// Get scans the first row of a query into targets, and reports whether there was one.
func (db *DB) Get(sql string, args []any, targets ...any) (found bool, err error) {
	err = db.Query(sql, args, func(row Row) error {
		found = true
		if err := row.Scan(targets...); err != nil {
			return err
		}
		return ErrStop
	})
	return found, err
}

// Query calls each for every row. It may run other statements meanwhile.
func (db *DB) Query(sql string, args []any, each func(Row) error) error {
	return db.use(func() error {
		statement, err := db.takeStatement(sql)
		if err != nil {
			return err
		}
		defer db.returnStatement(sql, statement)
		for i, arg := range args {
			if err := bind(statement, i+1, arg); err != nil {
				return err
			}
		}
		for statement.Step() {
			if err := each(Row{statement}); errors.Is(err, ErrStop) {
				return nil
			} else if err != nil {
				return err
			}
		}
		return statement.Err()
	})
}

func (db *DB) takeStatement(sql string) (*sqlite3.Stmt, error) {
	if statement, kept := db.statements[sql]; kept {
		delete(db.statements, sql)
		return statement, nil
	}
	statement, _, err := db.conn.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT)
	return statement, err
}

func (db *DB) returnStatement(sql string, statement *sqlite3.Stmt) {
	if _, kept := db.statements[sql]; kept {
		_ = statement.Close()
		return
	}
	_ = statement.Reset() // It repeats the error of the last step.
	_ = statement.ClearBindings()
	db.statements[sql] = statement
}

func bind(statement *sqlite3.Stmt, at int, arg any) error {
	switch arg := arg.(type) {
	case nil:
		return statement.BindNull(at)
	case bool:
		return statement.BindBool(at, arg)
	case int:
		return statement.BindInt(at, arg)
	case int64:
		return statement.BindInt64(at, arg)
	case string:
		return statement.BindText(at, arg)
	case []byte:
		return statement.BindBlob(at, arg)
	case JSON:
		text, err := json.Marshal(arg.Value)
		if err != nil {
			return err
		}
		return statement.BindRawText(at, text)
	}
	return fmt.Errorf("cannot bind a %T", arg)
}

// Scan copies the row's columns into pointers to bool, int, int64, string or
// []byte, or into a JSON. NULL gives the zero value, and leaves a JSON untouched.
func (r Row) Scan(targets ...any) error {
	for column, target := range targets {
		switch target := target.(type) {
		case *bool:
			*target = r.statement.ColumnBool(column)
		case *int:
			*target = r.statement.ColumnInt(column)
		case *int64:
			*target = r.statement.ColumnInt64(column)
		case *string:
			*target = r.statement.ColumnText(column)
		case *[]byte:
			*target = r.statement.ColumnBlob(column, nil)
		case JSON:
			if text := r.statement.ColumnRawText(column); len(text) > 0 {
				if err := json.Unmarshal(text, target.Value); err != nil {
					return api.Errorf(api.Corrupt, "a stored record is damaged: %w", err)
				}
			}
		default:
			return fmt.Errorf("cannot scan into a %T", target)
		}
	}
	return nil
}
