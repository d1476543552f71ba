package layout_test

import (
	"io/fs"
	"os"
	"regexp"
	"testing"
)

// tooNew matches what the type checker allows and the tests' browser has, but Chromium 140 lacks.
var tooNew = regexp.MustCompile(`\.bytes\(\)|\.getOrInsert|Math\.sumPrecise|\bTemporal\.|Iterator\.(concat|zip)|\.setHTML\(`)

func TestTheSourceRunsInTheOldestBrowser(t *testing.T) {
	root, shipped := os.DirFS("../.."), regexp.MustCompile(`/[\w-]+\.tsx?$`)
	for _, dir := range []string{"extension", "wasm/embed"} {
		err := fs.WalkDir(root, dir, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !shipped.MatchString(name) {
				return err
			}
			source, err := fs.ReadFile(root, name)
			if found := tooNew.Find(source); found != nil {
				t.Errorf("%s uses %s, which is newer than the manifest's minimum_chrome_version.", name, found)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
