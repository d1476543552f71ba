package relay_test

import (
	"testing"
	"testing/synctest"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/relay"
)

func TestAnAgentsRequestGoesToOneBrowserOnce(t *testing.T) {
	off, first, second := api.AgentTake{Request: "r", Browser: "c"}, api.AgentTake{Request: "r", Browser: "a", Taker: "1"}, api.AgentTake{Request: "r", Browser: "b", Taker: "2"}
	for name, test := range map[string]struct {
		pinned            string
		accepted, refused []api.AgentTake
		replies           bool
		want              api.AgentAnswer
	}{
		"Nobody":       {want: api.AgentAnswer{State: api.AgentAway}},
		"Declined":     {accepted: []api.AgentTake{off}, want: api.AgentAnswer{State: api.AgentOff}},
		"Silent":       {accepted: []api.AgentTake{off, first}, want: api.AgentAnswer{State: api.AgentLost}},
		"TwoBrowsers":  {accepted: []api.AgentTake{off, first}, refused: []api.AgentTake{second}, replies: true, want: api.AgentAnswer{State: api.AgentEnded, Browser: "a"}},
		"OtherBrowser": {pinned: "a", refused: []api.AgentTake{off, second}, want: api.AgentAnswer{State: api.AgentAway}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				agents := &relay.Agents{Clock: port.SystemClock{}, Announce: func(string) {}}
				answered := make(chan api.AgentAnswer)
				go func() {
					answered <- agents.Ask(t.Context(), "r", api.AgentRequest{Do: api.AgentCall, Browser: test.pinned})
				}()
				synctest.Wait()
				for _, take := range test.accepted {
					if request, err := agents.Take(t.Context(), take); err != nil || (request.Do == "") != (take == off) {
						t.Errorf("%+v got %+v, %v", take, request, err)
					}
				}
				refuse := func(take api.AgentTake) {
					_, taking := agents.Take(t.Context(), take)
					if _, replying := agents.Reply(t.Context(), api.AgentReply{AgentTake: take}); taking == nil || replying == nil {
						t.Errorf("%+v was not refused: %v, %v", take, taking, replying)
					}
				}
				for _, take := range test.refused {
					refuse(take)
				}
				if test.replies {
					_, _ = agents.Reply(t.Context(), api.AgentReply{AgentTake: first, Answer: api.AgentAnswer{State: api.AgentEnded}})
				}
				if got := <-answered; got.State != test.want.State || got.Browser != test.want.Browser {
					t.Errorf("the answer is %+v, want %+v", got, test.want)
				}
				refuse(first)
			})
		})
	}
}
