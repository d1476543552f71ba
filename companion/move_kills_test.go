package companion_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"bobbin/shared/api"
)

// The steps at which a process is killed, in each direction.
var moveSteps = map[api.Place][]string{
	api.PlaceHost:    {api.TransfersWrite.Name, api.MovesStage.Name, api.MovesActivate.Name},
	api.PlaceBrowser: {api.MovesFreeze.Name, api.MovesExport.Name, api.TransfersRead.Name, api.MovesSeal.Name, api.MovesFinish.Name},
}

func TestAMoveSurvivesAKillAtEveryStep(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	ask(p, api.HostsCopyConnection, api.ConnectionRef{Connection: "c"})
	id, saved := p.newThread(), []string{}
	p.say(id, "First")
	for to, steps := range moveSteps {
		for _, step := range steps {
			for _, victim := range []api.Place{api.PlaceBrowser, api.PlaceHost} {
				for _, answered := range []bool{false, true} {
					p.move(id, map[api.Place]api.Place{api.PlaceHost: api.PlaceBrowser, api.PlaceBrowser: api.PlaceHost}[to])
					saved = p.killDuring(id, to, step, victim, answered, saved)
					p.awaitOneLiveCopy(id)
					p.same("the files", len(ask(p, api.FilesList, api.FilesParams{Thread: id}).Files), len(saved))
				}
			}
		}
	}
	p.say(id, "Last")
	p.same("the messages", p.texts(id), []string{"First", "Done.", "Last", "Done."})
	p.same("the requests", ask(p, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: id}}).Total.Requests, int64(2))
	p.same("the findings", [][]api.Finding{
		ask(p, api.StorageCheck, api.CheckParams{}).Findings, call(p.host.client(), api.StorageCheck, api.CheckParams{}).Findings,
	}, [][]api.Finding{{}, {}})
}

// killDuring kills one side before or after the host has answered a step, and restarts it. It adds the saves that were acknowledged meanwhile.
func (p *pair) killDuring(id string, to api.Place, step string, victim api.Place, answered bool, saved []string) []string {
	save := func(caller api.Caller) {
		path := strings.Repeat("f", len(saved)+1)
		if refusal(caller, api.FilesWrite, api.WriteParams{Thread: id, Path: path, Data: new([]byte(path))}) == "" {
			saved = append(saved, path)
		}
	}
	save(p.browser)
	var once sync.Once
	struck := make(chan struct{})
	p.intercept.Store(new(func(method string, pass func(http.ResponseWriter), w http.ResponseWriter) {
		if method == step {
			once.Do(func() {
				defer close(struck)
				if answered {
					pass(discarded())
				}
				save(p.browser)
				save(p.host)
				map[api.Place]func(){api.PlaceBrowser: p.browser.Kill, api.PlaceHost: p.host.kill}[victim]()
				panic(http.ErrAbortHandler)
			})
		}
		pass(w)
	}))
	_ = refusal(p.browser, api.ThreadsMove, api.MoveParams{Thread: id, To: to})
	<-struck
	if p.intercept.Store(nil); victim == api.PlaceHost {
		p.startHost()
	} else {
		p.startBrowser()
	}
	return saved
}

func (p *pair) awaitOneLiveCopy(id string) {
	p.Helper()
	ref := api.ThreadRef{Thread: id}
	p.eventually("the move is over", func() bool {
		ask(p, api.HostsRefresh, api.Empty{})
		here, err := api.ThreadsGet.Call(p.Context(), p.browser, ref)
		there, _ := api.ThreadsGet.Call(p.Context(), p.host, ref)
		if err != nil || here.Moving != "" || there.Moving != "" || here.Status == api.StatusMoved {
			return false
		}
		p.same("whether the host's copy is live", there.Status == api.StatusIdle, here.Place == api.PlaceHost)
		return true
	})
}
