package companion_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
)

func TestFilesAndBundlesStream(t *testing.T) {
	t.Parallel()
	c := serveOn(t, t.TempDir()).client("--browser")
	thread := "/v1/threads/" + call(c, api.ThreadsCreate, api.CreateParams{}).ID
	large := strings.Repeat("0123456789abcde\n", api.MaxRangeBytes/10)
	c.want(http.StatusOK, http.MethodPut, thread+"/files/data/large.txt", large)
	c.want(http.StatusOK, http.MethodPut, thread+"/files/empty", "")
	c.want(http.StatusOK, http.MethodPut, thread+"/files/caf%C3%A9.html", "<script>", "If-None-Match", "*")
	c.want(http.StatusConflict, http.MethodPut, thread+"/files/caf%C3%A9.html", "other", "If-None-Match", "*")

	page := c.want(http.StatusOK, http.MethodGet, thread+"/files/caf%C3%A9.html", "")
	for name, start := range map[string]string{"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox;"} {
		if !strings.HasPrefix(page.header.Get(name), start) {
			t.Errorf("%s is %q", name, page.header.Get(name))
		}
	}
	c.want(http.StatusOK, http.MethodPut, thread+"/files/caf%C3%A9.html", "new", "If-Match", page.header.Get("ETag"))
	c.want(http.StatusConflict, http.MethodPut, thread+"/files/caf%C3%A9.html", "newer", "If-Match", page.header.Get("ETag"))

	var imported api.Thread
	bundle := c.want(http.StatusOK, http.MethodGet, thread+"/bundle", "").body
	c.want(http.StatusUnprocessableEntity, http.MethodPost, "/v1/bundles", string(bundle[:len(bundle)-9]))
	must(0, json.Unmarshal(c.want(http.StatusOK, http.MethodPost, "/v1/bundles", string(bundle)).body, &imported))
	thread = "/v1/threads/" + imported.ID
	if got := c.want(http.StatusOK, http.MethodGet, thread+"/files/data/large.txt", "").body; string(got) != large {
		t.Errorf("the large file came back with %d bytes", len(got))
	}
	var entries []string
	for archive := tar.NewReader(bytes.NewReader(c.want(http.StatusOK, http.MethodGet, thread+"/tar", "").body)); ; {
		header, err := archive.Next()
		if err == io.EOF {
			break
		}
		entries = append(entries, must(header, err).Name, string(must(io.ReadAll(archive))))
	}
	if want := []string{"café.html", "new", "data/large.txt", large, "empty", ""}; !slices.Equal(entries, want) {
		t.Errorf("the tar has %.20q", entries)
	}
}

func TestEventsGoOnFromTheLastID(t *testing.T) {
	t.Parallel()
	c := serveOn(t, t.TempDir()).client()
	stream := call(c, api.MetaGet, api.Empty{}).Stream
	thread := call(c, api.ThreadsCreate, api.CreateParams{}).ID
	first := c.listen(stream + ":1").await(func(api.Event) bool { return true })[0]
	if first.Seq != 2 || first.Thread != thread {
		t.Errorf("after the first event comes %+v", first)
	}
	isReset := func(event api.Event) bool { return event.Type == "reset" }
	c.listen("earlier:1").await(isReset)

	// The settings event carries the instructions, so this overruns the ring.
	for round := range 16<<20/api.MaxInstructionBytes + 10 {
		call(c, api.SettingsSet, api.SettingsChange{Instructions: new(fmt.Sprint(round, strings.Repeat("x", api.MaxInstructionBytes-10)))})
	}
	behind := c.listen(stream + ":1")
	call(c, api.ThreadsDelete, api.ThreadRef{Thread: thread})
	if got := behind.await(func(event api.Event) bool { return event.Type == api.EventDeleted }); len(got) != 2 || !isReset(got[0]) {
		t.Errorf("a client that fell behind got %d events", len(got))
	}
}

func TestShutdownEndsStreamsAndLogsNoSecret(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot interrupt another process.")
	}
	t.Parallel()
	c := serveOn(t, t.TempDir()).client()
	c.want(http.StatusNotFound, http.MethodPost, "/v1/keys.put?hidden", `{"connection":"hidden","key":"hidden-key"}`)
	heard := c.listen("")
	must(0, c.process.Process.Signal(os.Interrupt))
	<-heard.ended
	if err := c.process.Wait(); err != nil {
		t.Errorf("it ended with %v", err)
	}
	if log := c.log.String(); !strings.Contains(log, `"route":"keys.put","status":404`) || strings.Contains(log, "hidden") || strings.Contains(log, c.token) {
		t.Errorf("the log is %s", log)
	}
}
