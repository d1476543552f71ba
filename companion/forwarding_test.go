package companion_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
)

func TestCallsAndEventsOfAMovedThreadAreForwarded(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	full := p.host.client()
	p.same("a wrong token", refusal(p.browser, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: p.proxy.URL}, Token: "bobbin_wrong"}), api.Unauthorized)
	p.same("plain http to afar", refusal(p.browser, api.HostsFind, api.HostAddress{URL: "http://host.invalid"}), api.Invalid)
	ask(p, api.HostsCopyConnection, api.ConnectionRef{Connection: "c"})
	id := p.newThread()
	p.move(id, api.PlaceHost)

	content := make([]byte, 1<<20+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	ask(p, api.FilesWrite, api.WriteParams{Thread: id, Path: "large.bin", Transfer: ask(p, api.TransfersWrite, api.TransferWrite{Data: content}).Transfer})
	var zipped []byte
	for download, part := ask(p, api.FilesZip, api.ZipParams{Thread: id}), (api.TransferRange{}); !part.Done; zipped = append(zipped, part.Data...) {
		part = ask(p, api.TransfersRead, api.TransferRead{Transfer: download.Transfer, Offset: int64(len(zipped))})
	}
	p.same("the upload, and the download's size", []bool{p.read(id, "large.bin") == string(content), len(zipped) > len(content)}, []bool{true, true})

	// Each call now reaches the host twice.
	p.intercept.Store(new(func(_ string, pass func(http.ResponseWriter), w http.ResponseWriter) {
		pass(w)
		pass(discarded())
	}))
	call(full, api.SettingsSet, api.SettingsChange{PageAct: new(true), Approval: api.ApprovalFull, ThreadLimit: new(3.0)})
	ask(p, api.TurnSend, api.SendParams{Thread: id, Text: "Once"})
	p.eventually("the reply is heard", func() bool {
		return slices.ContainsFunc(p.browser.Events(), func(e api.Event) bool { return e.Message != nil && e.Message.Text() == "Done." })
	})
	p.intercept.Store(nil)
	p.same("the messages", p.texts(id), []string{"Once", "Done."})
	for at, event := range p.browser.Events() {
		if event.Seq != int64(at+1) || event.Type == api.EventSettings {
			t.Fatalf("event %d is %+v", at+1, event)
		}
	}
	p.same("the browser's switch", ask(p, api.SettingsGet, api.Empty{}).PageAct, false)
	p.same("a limit above the host's", refusal(p.browser, api.ThreadsUpdate, api.UpdateParams{Thread: id, SpendLimit: new(4.0)}), api.Forbidden)

	forked := ask(p, api.ThreadsFork, api.ForkParams{Thread: id})
	p.same("the fork's messages", p.texts(p.move(forked.ID, api.PlaceBrowser).ID), []string{"Once", "Done."})
	other, store := p.host.client("--browser"), call(full, api.MetaGet, api.Empty{}).Store
	for _, thread := range []string{id, forked.ID, call(full, api.ThreadsCreate, api.CreateParams{}).ID} {
		p.same("another browser's claim", refusal(other, api.MovesGiveUp, api.MoveRef{Thread: thread, Move: "m", Store: store}), api.NotFound)
	}
	p.same("another browser's search", call(other, api.ThreadsSearch, api.SearchParams{Query: "once"}).Hits, []api.SearchHit{})
	p.same("another browser's spend", refusal(other, api.SpendGet, api.SpendParams{}), api.NotFound)

	p.host.run("token", "revoke", strings.Split(p.host.token, "_")[1])
	p.same("a call with a revoked token", refusal(p.browser, api.ThreadsGet, api.ThreadRef{Thread: id}), api.Unauthorized)
	p.same("the host", ask(p, api.HostsGet, api.Empty{}).State, api.HostRevoked)
	p.same("the threads that are listed", len(ask(p, api.ThreadsList, api.Empty{}).Threads), 2)
}
