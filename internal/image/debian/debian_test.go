package debian

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

func TestResolveFollowsWhatPackagesNeed(t *testing.T) {
	index, err := ReadIndex(strings.NewReader("Package: a\nVersion: 1+b1\nSource: src (1)\nDepends: b:any (>= 2) | z, perl\nDescription: one\n two\n\n" +
		"Package: b\nVersion: 2\nPre-Depends: a\n\nPackage: kernel\nVersion: 3\nDepends: z\n"))
	if err != nil {
		t.Fatal(err)
	}
	pins, err := index.Resolve([]string{"a"}, []string{"kernel"}, []string{"perl"})
	want := []Pin{{Name: "a", Version: "1+b1", Source: "src/1"}, {Name: "b", Version: "2", Source: "b/2"}, {Name: "kernel", Version: "3", Source: "kernel/3"}}
	if err != nil || !reflect.DeepEqual(pins, want) {
		t.Errorf("got %+v and %v", pins, err)
	}
	if _, err := index.Resolve([]string{"a"}, nil, nil); err == nil || !strings.Contains(err.Error(), "perl") {
		t.Errorf("a missing package gives %v", err)
	}
}

func TestTheCacheTakesOnlyWhatHasItsDigest(t *testing.T) {
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{"second/pool/a.deb": {Data: []byte("a")}}))
	defer server.Close()
	mirrors, cache := Web{server.URL + "/first", " " + server.URL + "/second/"}, Cache(t.TempDir())
	pin := func(file, content string) []Pin {
		return []Pin{{Name: "a", File: file, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}}
	}
	if err := cache.Fill(t.Context(), mirrors, pin("pool/a.deb", "other")); err == nil || !strings.Contains(err.Error(), "digest") {
		t.Errorf("an altered file gives %v", err)
	}
	if err := cache.Fill(t.Context(), mirrors, pin("pool/b.deb", "b")); !errors.Is(err, ErrGone) {
		t.Errorf("a missing file gives %v", err)
	}
	if cache = Cache(t.TempDir()); cache.Fill(t.Context(), mirrors, pin("pool/a.deb", "a")) != nil || len(cache.Missing(pin("", "a"))) > 0 {
		t.Error("the second mirror's file was not kept")
	}
}
