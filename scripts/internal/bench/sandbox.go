package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// measureSandbox times commands on a real host, and those that a second host sends it.
func measureSandbox(s *stage) []figure {
	const count = 20_000
	runner, sender := s.serve(), s.serve()
	missing := callServed(runner, api.SandboxGet, api.Empty{}).Missing
	require(missing == "", "there is no sandbox, because %s", missing)
	callServed(sender, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: runner.url}, Token: runner.token})

	var figures []figure
	for _, r := range []*commandRig{s.commandRig(runner, api.CommandsHere), s.commandRig(sender, api.CommandsOnHost)} {
		prefix := map[api.CommandPlace]string{api.CommandsHere: "Sandbox: ", api.CommandsOnHost: "Sent to a host: "}[r.place]
		threads := map[bool]string{false: r.thread(0), true: r.thread(count)}
		r.command(threads[false], "true", "code 0")
		first := r.command(threads[true], "true", "code 0")
		r.command(threads[true], "find . -type f | wc -l", fmt.Sprint(count))
		figures = append(figures,
			r.compare(threads, "true", "code 0").ratio(prefix+"true among 20,000 files, against in an empty workspace", 3),
			r.compare(threads, "date +%N >note", "Changed note.").ratio(prefix+"writing one file among 20,000, against in an empty workspace", noTarget),
			figure{prefix + "seconds for the first command among 20,000 files", first / 1000, noTarget, "one run"},
			figure{
				prefix + "seconds to create 1,000 small files",
				r.command(r.thread(0), "mkdir d; for n in {1..1000}; do echo $n >d/$n; done", "995 more") / 1000, noTarget, "one run",
			},
		)
	}
	return figures
}

// commandRig is a host with a model that runs one command a turn.
type commandRig struct {
	*served
	place api.CommandPlace
	model atomic.Pointer[enginetest.Model]
}

func (s *stage) commandRig(host *served, place api.CommandPlace) *commandRig {
	r := &commandRig{served: host, place: place}
	r.model.Store(enginetest.NewModel(nil))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		modelserver.Handler(r.model.Load()).ServeHTTP(w, request)
	}))
	s.onClose(server.Close)
	callServed(host, api.ConnectionsPut, api.Connection{ID: connection, Kind: api.KindChat, BaseURL: server.URL + "/v1"})
	return r
}

// thread has that many files, each with its own content, a hundred to a folder.
func (r *commandRig) thread(count int) string {
	params := api.CreateParams{Connection: connection, Model: enginetest.ModelName, Title: "Benchmark", ContextTokens: wholeHistory}
	thread := callServed(r.served, api.ThreadsCreate, params).ID
	callServed(r.served, api.ThreadsUpdate, api.UpdateParams{Thread: thread, Commands: r.place})
	if count == 0 {
		return thread
	}
	added := api.AddParams{Thread: thread, Name: "project"}
	var content []byte
	for number := range count {
		line := fmt.Sprintln("File", number)
		added.Files = append(added.Files, api.AddedFile{Path: fmt.Sprintf("%03d/%s", number/100, flatPath(number)), Size: int64(len(line))})
		content = append(content, line...)
	}
	added.Transfer = callServed(r.served, api.TransfersWrite, api.TransferWrite{Data: content}).Transfer
	callServed(r.served, api.FilesAdd, added)
	return thread
}

// command gives the milliseconds from a model's call of bash to the request that holds its result.
func (r *commandRig) command(thread, line, want string) float64 {
	var called time.Time
	var took time.Duration
	results := make(chan string, 1)
	r.model.Store(enginetest.NewModel(func(request enginetest.Request) enginetest.Reply {
		if called.IsZero() {
			called = time.Now()
			return enginetest.Call("bash", map[string]string{"command": line})
		}
		took = time.Since(called)
		results <- request.Last().Text
		return enginetest.Say("Done.")
	}))
	callServed(r.served, api.TurnSend, api.SendParams{Thread: thread, Text: "Go on."})
	var result string
	select {
	case result = <-results:
	case <-time.After(longestTurn):
	case <-r.ctx.Done():
	}
	require(strings.Contains(result, want) && !failedResult.MatchString(result), "%s gave %.500q", line, result)
	eventually(r.ctx, "the turn's end", func() bool {
		return callServed(r.served, api.ThreadsGet, api.ThreadRef{Thread: thread}).Status == api.StatusIdle
	})
	return took.Seconds() * 1000
}

func (r *commandRig) compare(threads map[bool]string, line, want string) *comparison {
	const pairs = 25
	var running comparison
	interleave(pairs, func(_ int, large bool) { running.add(large, r.command(threads[large], line, want)) })
	return &running
}
