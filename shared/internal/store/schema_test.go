package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/sqlitedb"
)

// A table that is changed in place, and not by a new step, would leave existing stores behind.
func TestEveryFixtureMigratesToTheTablesOfANewStore(t *testing.T) {
	if threadSchema.Version() != Format || hostSchema.Version() != Format {
		t.Fatalf("the schemas have %d and %d steps, and the format is %d", threadSchema.Version(), hostSchema.Version(), Format)
	}
	for format := 1; format <= Format; format++ {
		dir := filepath.Join("..", "..", "engine", "testdata", fmt.Sprint("store-", format))
		entries, err := os.ReadDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string][]byte{}
		for _, entry := range entries {
			if entry.IsDir() {
				continue
			}
			if files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name())); err != nil {
				t.Fatal(err)
			}
		}
		for name := range files {
			schema := hostSchema
			if strings.HasPrefix(name, threadPrefix) && strings.HasSuffix(name, threadSuffix) {
				schema = threadSchema
			} else if name != HostFile {
				continue
			}
			if got, want := tables(t, crashdisk.Holding(files), name, schema), tables(t, crashdisk.New(1), name, schema); got != want {
				t.Errorf("%s of format %d has\n%s\nand a new one\n%s\ndocs/storage.md says how to change a format.", name, format, got, want)
			}
		}
	}
}

func tables(t *testing.T, disk port.Disk, name string, schema sqlitedb.Schema) (sql string) {
	t.Helper()
	db, err := sqlitedb.Open(disk, name, schema, true)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Get("SELECT group_concat(sql, char(10) ORDER BY name) FROM sqlite_schema", nil, &sql); err != nil {
		t.Fatal(err)
	}
	return sql
}
