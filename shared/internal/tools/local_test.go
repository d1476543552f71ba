package tools_test

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/workspace"
)

func TestMain(m *testing.M) {
	filestest.SeedProperties()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type fields = map[string]any

// desk is a workspace to try the file tools on.
type desk struct {
	tools.Files
	backend *filestest.Backend
}

func newDesk(t *testing.T) *desk {
	backend := filestest.NewBackend(t)
	return &desk{Files: tools.Files{Tree: workspace.Open(backend, ""), Budget: 2000}, backend: backend}
}

func (d *desk) put(path, content string) *desk {
	tree, _, err := d.Tree.Write(path, strings.NewReader(content))
	d.Tree = must(tree, err)
	return d
}

func (d *desk) get(path string) string {
	file := must(d.Tree.Stat(path))
	return string(must(io.ReadAll(io.NewSectionReader(d.Tree.Reader(file), 0, file.Size))))
}

// call gives what the model would see.
func (d *desk) call(name string, args fields) string {
	return d.callText(name, string(must(json.Marshal(args))))
}

func (d *desk) callText(name, arguments string) string {
	tool, _ := tools.Find(name)
	return must(tool.Local(&d.Files, arguments)).ForModel()
}

func TestWriteStoresTheExactBytes(t *testing.T) {
	d := newDesk(t)
	for content, want := range map[string]string{"\ufeffé\r\n": "Wrote a/b.csv (7 bytes).", "": "Wrote a/b.csv (0 bytes)."} {
		if got := d.call("write", fields{"path": "/workspace/a/b.csv", "content": content}); got != want || d.get("a/b.csv") != content {
			t.Errorf("got %q, and the file holds %q", got, d.get("a/b.csv"))
		}
	}
}

func TestMistakesAreErrorsThatChangeNothing(t *testing.T) {
	d := newDesk(t).put("docs/a.txt", "one\ntwo\n").put("image.png", "\x89PNG\x00\x00").put("latin.txt", "caf\xe9\n").put("wide.txt", "\xff\xfea\x00")
	root := d.Tree.Root()
	for _, test := range []struct{ tool, arguments, cause string }{
		{"read", `{"path":`, "not valid JSON"},
		{"read", `{"file":"a"}`, `unknown field "file"`},
		{"read", `{"path":"docs/a.txt","from":"2"}`, `"from" must be a whole number`},
		{"read", `{"path":"docs/a.txt","from":-1}`, "cannot be negative"},
		{"read", `{"path":"docs/a.txt","from":3}`, "only 2 lines"},
		{"read", `{"path":"docs/a.txt","column":9}`, "ends before column 9"},
		{"read", `{"path":"../secret"}`, "outside the workspace"},
		{"read", `{"path":"docs"}`, "is a folder"},
		{"read", `{"path":"nothing"}`, "there is no file"},
		{"read", `{"path":"image.png"}`, "binary file of 6 bytes"},
		{"write", `{"path":"docs/a.txt"}`, `"content" is missing`},
		{"write", `{"path":"/etc/hosts","content":""}`, "is absolute"},
		{"write", `{"path":"docs/a.txt/b","content":""}`, "is a file, not a folder"},
		{"edit", `{"path":"docs/a.txt","old":"one"}`, `"new" is missing`},
		{"edit", `{"path":"docs/a.txt","old":"","new":"x"}`, "old is empty"},
		{"edit", `{"path":"docs/a.txt","old":"one","new":"one"}`, "nothing would change"},
		{"edit", `{"path":"docs/a.txt","old":"zzz","new":"x"}`, "nor anything like it"},
		{"edit", `{"path":"latin.txt","old":"caf","new":"thé"}`, "is not UTF-8"},
		{"edit", `{"path":"wide.txt","old":"a","new":"b"}`, "UTF-16"},
		{"search", `{"pattern":"f("}`, "missing closing )"},
		{"search", `{"pattern":"` + strings.Repeat("a", 2000) + `"}`, "longer than"},
		{"search", `{"glob":"[a"}`, "not closed"},
		{"search", `{"glob":"../*"}`, "outside the workspace"},
		{"search", `{"glob":"` + strings.Repeat("{a,b}", 9) + `"}`, "choices"},
	} {
		if got := d.callText(test.tool, test.arguments); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, test.cause) || d.Tree.Root() != root {
			t.Errorf("%s %.80s gave %q, want %q", test.tool, test.arguments, got, test.cause)
		}
	}
}

func TestDamageIsToldToTheModel(t *testing.T) {
	d := newDesk(t).put("bad", "lost text").put("good", "text")
	d.backend.Lose(must(objects.ParseDigest(must(d.Tree.Stat("bad")).Digest)))
	for _, got := range []string{d.call("read", fields{"path": "bad"}), d.call("edit", fields{"path": "bad", "old": "a", "new": "b"})} {
		if !strings.HasPrefix(got, "error: ") || !strings.Contains(got, "Tell the user") {
			t.Errorf("got %q", got)
		}
	}
	if got := d.call("search", fields{"pattern": "text"}); got != "good:1: text\n\n[Could not read all of 1 damaged file.]" {
		t.Errorf("got %q", got)
	}
}

func TestAFailureOfTheStoreIsNotAResult(t *testing.T) {
	d := newDesk(t).put("a", "text")
	d.backend.Failure = errors.New("the disk failed")
	for name, arguments := range map[string]string{
		"read": `{"path":"a"}`, "write": `{"path":"a","content":""}`, "edit": `{"path":"a","old":"x","new":"y"}`, "search": `{}`,
	} {
		tool, _ := tools.Find(name)
		if _, err := tool.Local(&d.Files, arguments); !errors.Is(err, d.backend.Failure) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestOnlyToolsThatCanRunAreOffered(t *testing.T) {
	names := func(appTools ...string) (offered []string) {
		for _, spec := range tools.Offered(appTools, nil, nil) {
			offered = append(offered, spec.Name)
		}
		return offered
	}
	if got := names("unheard_of"); !slices.Equal(got, []string{"read", "write", "edit", "search", "task", "ask"}) {
		t.Errorf("got %q", got)
	}
	if _, found := tools.Find("unheard_of"); found {
		t.Error("found a tool that does not exist")
	}
}

func TestAllDefinitionsAreValidAndLeaveRoomInASmallContext(t *testing.T) {
	size := 0
	for _, spec := range tools.Offered([]string{"page_open", "page_read", "page_act"}, nil, nil) {
		var schema struct{ Type string }
		if err := json.Unmarshal([]byte(spec.Schema), &schema); err != nil || schema.Type != "object" {
			t.Errorf("the schema of %s: %v", spec.Name, err)
		}
		size += len(spec.Name) + len(spec.Description) + len(spec.Schema)
	}
	// At three bytes a token, this is a quarter of an 8k context.
	if size > 6<<10 {
		t.Errorf("the definitions take %d bytes", size)
	}
}
