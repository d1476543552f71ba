package mcpserver_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/companion/internal/mcpserver"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// reply is what the host makes of one request, a second later.
type reply struct {
	api.AgentAnswer
	err error
}

var (
	begun   = reply{AgentAnswer: api.AgentAnswer{State: api.AgentPending, Browser: "b", Thread: "t", Message: 2}}
	pending = reply{AgentAnswer: api.AgentAnswer{State: api.AgentPending, Text: "Waiting for the user"}}
	done    = reply{AgentAnswer: api.AgentAnswer{State: api.AgentEnded, Outcome: transcript.OutcomeOK, Text: "Clicked."}}
	off     = reply{AgentAnswer: api.AgentAnswer{State: api.AgentOff}}
	away    = reply{AgentAnswer: api.AgentAnswer{State: api.AgentAway}}
	lost    = reply{AgentAnswer: api.AgentAnswer{State: api.AgentLost}}
	cut     = reply{err: errors.New("connection reset")}
	noHost  = reply{err: mcpserver.NotSentError("No host.")}
)

// rig is a client, and a host that gives its replies in order and then repeats the last. Its time is virtual.
type rig struct {
	*testing.T
	session *mcp.ClientSession

	mu    sync.Mutex
	asked []api.AgentRequest
}

func play(t *testing.T, name string, replies []reply, test func(*rig)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r := &rig{T: t}
			server := mcpserver.New(t.Context(), func(ctx context.Context, request api.AgentRequest) (api.AgentAnswer, error) {
				if ctx.Err() != nil {
					return api.AgentAnswer{}, ctx.Err()
				}
				r.mu.Lock()
				next := replies[min(len(r.asked), len(replies)-1)]
				r.asked = append(r.asked, request)
				r.mu.Unlock()
				select {
				case <-time.After(time.Second):
					return next.AgentAnswer, next.err
				case <-ctx.Done():
					return api.AgentAnswer{}, ctx.Err()
				}
			})
			near, far := mcp.NewInMemoryTransports()
			_, err := server.Connect(t.Context(), far, nil)
			if err == nil {
				r.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
			}
			if err != nil {
				t.Fatal(err)
			}
			defer r.session.Close()
			test(r)
		})
	})
}

var arguments = map[string]map[string]any{"page_act": {}, "task_start": {"prompt": "Go."}, "task_wait": {"task": " t\n", "seconds": 3}}

func (r *rig) want(tool, start string) {
	result, err := r.session.CallTool(r.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments[tool]})
	if err != nil {
		r.Error(err)
	} else if text := result.Content[0].(*mcp.TextContent).Text; !strings.HasPrefix(text, start) || result.IsError != strings.Contains(start, ":") {
		r.Errorf("the result is %q, with isError %t; want %q", text, result.IsError, start)
	}
}

func (r *rig) cancelAfter(wait time.Duration, tool string) {
	ctx, cancel := context.WithTimeout(r.Context(), wait)
	defer cancel()
	if _, err := r.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments[tool]}); err == nil {
		r.Error("the call ended before it was cancelled")
	}
	time.Sleep(time.Minute)
}

// wantAsked takes the verbs with their threads, and counts a run of follows as one.
func (r *rig) wantAsked(want ...string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var got []string
	for _, request := range r.asked {
		got = append(got, strings.TrimSpace(string(request.Do)+" "+request.Thread))
	}
	if got = slices.CompactFunc(got, func(a, b string) bool { return a == "follow t" && b == "follow t" }); !slices.Equal(got, want) {
		r.Errorf("the host was asked %q, want %q", got, want)
	}
}

func TestWhatMayHaveActedIsNeverSentAgain(t *testing.T) {
	for name, test := range map[string]struct {
		first reply
		start string
	}{
		"Off": {off, "error: Nothing was done"}, "Away": {away, "error: Nothing was done"}, "NoHost": {noHost, "error: Nothing was done"},
		"Lost": {lost, "unknown:"}, "Cut": {cut, "unknown:"},
	} {
		play(t, name, []reply{test.first}, func(r *rig) {
			r.want("page_act", test.start)
			r.want("task_start", test.start)
			r.wantAsked("call", "task")
		})
		play(t, name+"OnceBegun", []reply{begun, pending, test.first}, func(r *rig) {
			r.want("page_act", "unknown:")
			r.wantAsked("call", "follow t")
		})
	}
	play(t, "BackInTime", []reply{begun, cut, noHost, lost, away, done}, func(r *rig) {
		r.want("page_act", "Clicked.")
		r.wantAsked("call", "follow t")
	})
}

func TestCallsTakeTurnsInOneThreadOfOneBrowser(t *testing.T) {
	play(t, "AtOnce", []reply{begun, pending, done, begun, done}, func(r *rig) {
		var calls sync.WaitGroup
		for range 2 {
			calls.Go(func() { r.want("page_act", "Clicked.") })
		}
		calls.Wait()
		r.wantAsked("call", "follow t", "call t", "follow t")
		if browser := r.asked[3].Browser; browser != "b" {
			r.Errorf("the second call is for the browser %q", browser)
		}
	})
}

func TestCancelling(t *testing.T) {
	const soon = 500 * time.Millisecond
	for name, test := range map[string]struct {
		tool  string
		after time.Duration
		asked []string
	}{
		"ACall":           {"page_act", time.Minute + soon, []string{"call", "follow t", "stop t"}},
		"ACallAsItBegins": {"page_act", soon, []string{"call", "stop t"}},
		"ATaskAsItBegins": {"task_start", soon, []string{"task", "stop t"}},
		"AWait":           {"task_wait", soon, []string{"follow t"}},
	} {
		play(t, name, []reply{begun, pending}, func(r *rig) {
			r.cancelAfter(test.after, test.tool)
			r.wantAsked(test.asked...)
		})
	}
	play(t, "ACallInLine", []reply{begun, pending, done}, func(r *rig) {
		go r.want("page_act", "Clicked.")
		synctest.Wait()
		r.cancelAfter(soon, "page_act")
		r.wantAsked("call", "follow t")
	})
}

func TestAWaitEndsInTime(t *testing.T) {
	play(t, "AtWork", []reply{pending}, func(r *rig) { r.want("task_wait", "Task t has not finished") })
	play(t, "Away", []reply{away, done}, func(r *rig) { r.want("task_wait", "error: The task is out of reach") })
}
