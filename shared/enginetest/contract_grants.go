package enginetest

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
)

var grantChecks = []func(*trial){
	scriptFetchesWhatIsGranted, scriptCannotLeaveItsGrants, redirectIsFollowedWithinItsGrant, scriptNeverSeesAGrantsSecret, cutOffRequestIsUnknown,
	withdrawnGrantStopsARunningScript, stopAndRewindEndAScriptInItsCall, modelLearnsOfGrantsByNotes,
}

func scriptFetchesWhatIsGranted(t *trial) {
	web := t.site()
	same(t, "the grant", web.grant("/api/ \r\n", "", "post", "GET"), api.HTTPGrant{Prefix: web.origin + "/api", Methods: []string{"GET", "POST"}})
	most := fmt.Sprint("/api/bytes?count=", api.MaxHTTPResponseBytes)
	s := t.wantResults(
		`const url = "`+web.origin+`/api/día 1/echo?q=a b";
		const text = await fetch(url, {method: "post", headers: {"X-Note": 7}, body: '{"é":"😀"}'});
		const bytes = await fetch(url, {method: "POST", body: new Uint8Array([0, 255, 128])});
		return [text.ok, text.status, text.headers.get("X-note"), text.headers.get("set-cookie"), await text.json(), await bytes.bytes()]`,
		`[true,201,"7",null,{"é":"😀"},[0,255,128]]`,
		web.fetching(most, "")+".then(text => text[0] + text.length)", "é655360",
		web.fetching(most+"0", ""), "over the limit of 640 KiB",
	)
	s.wantScriptCalls("fetch ok", "fetch ok")
	echoed := "POST /api/d%C3%ADa%201/echo?q=a%20b"
	web.wantSeen(echoed, echoed, "GET "+most, "GET "+most+"0")
}

func scriptCannotLeaveItsGrants(t *trial) {
	web, other := t.site(), t.site()
	web.grant("/api", "", "GET")
	other.grant("/open", "", "GET")
	away := "/api/redirect?to=" + other.origin + "/open"
	t.wantResults(
		web.fetching("/api-keys", ""), "denied: No grant allows GET",
		web.fetching("/api/../admin", ""), "denied",
		web.fetching("/api/%2E%2e/admin", ""), "denied",
		web.fetching("/api/..%2Fadmin", ""), `hides a ".."`,
		web.fetching(`/api/..\admin`, ""), "backslash",
		web.fetching("/api", `method: "DELETE"`), "denied",
		web.fetching("/api", `headers: {Cookie: "a=b"}`), "cannot set the header Cookie",
		web.fetching("@"+strings.TrimPrefix(other.origin, "http://")+"/api", ""), "user name",
		other.fetching("/api", ""), "denied",
		web.fetching("/api/redirect?to=/admin", ""), "not followed",
		web.fetching(away, `redirect: "follow"`), "not followed",
		`return (await fetch("`+web.origin+away+`", {redirect: "manual"})).ok`, "false",
	)
	web.wantSeen("GET /api/redirect?to=/admin", "GET "+away, "GET "+away)
	other.wantSeen()
}

func redirectIsFollowedWithinItsGrant(t *trial) {
	const path = "/api/redirect?to=echo"
	web := t.site()
	web.grant("/api", "", "POST")
	source := `const reply = await fetch("` + web.origin + path + `", {method: "POST", body: "kept"}); return [reply.redirected, reply.url, await reply.text()].join()`
	if t.host.HidesRedirects {
		t.wantResults(source, "does not show where it leads")
		web.wantSeen("POST " + path)
		return
	}
	t.wantResults(source, "true,"+web.origin+"/api/echo,kept")
	web.wantSeen("POST "+path, "POST /api/echo")
}

func scriptNeverSeesAGrantsSecret(t *trial) {
	const key = "s3cr/et+0123456789"
	web := t.site()
	web.grant("", "", "GET")
	prefix := web.grant("/api", "Authorization", "GET").Prefix
	t.wantResults(web.fetching("/api/leak", ""), "saved no secret")
	_, err := api.GrantsPutSecret.Call(t.Context(), t.session, api.GrantSecretParams{Prefix: prefix, Secret: "Bearer short"})
	same(t, "a secret too short to blank", api.KindOf(err), api.Invalid)
	do(t, api.GrantsPutSecret, api.GrantSecretParams{Prefix: prefix + "/", Secret: " Bearer " + key + "\r\n"})
	same(t, "the secrets", do(t, api.GrantsListSecrets, api.Empty{}).Prefixes, []string{prefix})

	stars := func(more int) string { return strings.Repeat("*", len(key)+more) }
	s := t.wantResults(
		`const reply = await fetch("`+prefix+`/leak"); return [reply.headers.get("x-leak"), await reply.text(), String.fromCharCode(...await reply.bytes())].join()`,
		stars(0)+strings.Repeat(","+stars(7)+"|"+stars(0)+"|"+stars(4), 2),
		web.fetching("/api/leak", `headers: {Range: "bytes=7-9"}`), "where a secret is sent",
		web.fetching("/api/../open", ""), "fine",
	)
	same(t, "the secret in an event or a request", strings.Contains(toJSON(t.session.Events())+string(s.wantRequests(2).Body), key[8:]), false)

	do(t, api.GrantsDelete, api.GrantRef{Prefix: prefix})
	web.grant("/api", "Authorization", "GET")
	t.wantResults(web.fetching("/api/leak", ""), "saved no secret")
	web.wantSeen("GET /api/leak Bearer "+key, "GET /open")
}

func cutOffRequestIsUnknown(t *trial) {
	web := t.site()
	web.grant("/api", "", "POST")
	s := t.thread(callCode(`for (const end of ["drop", "next"]) await fetch("`+web.origin+`/api/" + end, {method: "POST"}).catch(() => {})`), Say("Done."))
	s.send("Go.")
	s.settle(api.StatusInterrupted)
	s.wantScriptCalls("fetch unknown", "fetch denied")
	web.wantSeen("POST /api/drop")
}

func withdrawnGrantStopsARunningScript(t *trial) {
	web := t.site()
	prefix := web.grant("/api", "", "GET").Prefix
	s := t.thread(callCode(`await fetch("`+prefix+`/wait"); await fetch("`+prefix+`/next")`), Say("Done."))
	s.sendUntil("Go.", web.held)
	do(t, api.GrantsDelete, api.GrantRef{Prefix: prefix})
	web.held.Open()
	s.settle(api.StatusIdle)
	s.wantScriptCalls("fetch ok", "fetch denied")
	web.wantSeen("GET /api/wait")
}

func stopAndRewindEndAScriptInItsCall(t *trial) {
	for _, rewinds := range []bool{false, true} {
		web := t.site()
		prefix := web.grant("/api", "", "POST").Prefix
		s := t.thread(callCode(`await files.write("a", ""); for (const end of ["wait", "next"]) await fetch("`+prefix+`/" + end, {method: "POST"}).catch(() => {})`), Say("Done."))
		s.sendUntil("Go.", web.held)
		if middle := s.get().Head; rewinds {
			do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: middle})
		} else {
			do(t, api.TurnStop, s.ref())
		}
		t.await("the request to be cancelled", web.held.Cancelled())
		s.ask("Go on.")
		t.wantText(s.wantRequests(2).Messages[3].Text, `1. files.write {"path":"a","content":""}: done`, "cut off, so it may or may not have taken effect")
		web.wantSeen("POST /api/wait")
	}
}

func modelLearnsOfGrantsByNotes(t *trial) {
	s := t.threadOn(api.KindChat, NewModel(func(Request) Reply { return Say("Yes.") }), 0)
	s.ask("One.")
	prefix := t.site().grant("/api", "X-Key", "GET").Prefix
	s.ask("Two.")
	same(t, "the grant in the note", strings.Contains(s.wantRequests(2).Last().Text, "GET "+prefix+" (Bobbin adds the header X-Key)"), true)
	s.ask("Three.")
	do(t, api.GrantsDelete, api.GrantRef{Prefix: prefix})
	s.ask("Four.")
	s.wantLine("user: One.", "assistant: Yes.", "user: Two.", "note:", "assistant: Yes.", "user: Three.", "assistant: Yes.", "user: Four.", "note:", "assistant: Yes.")
	last := s.wantRequests(4)
	for _, earlier := range s.model.Requests() {
		same(t, "an earlier request's tools", earlier.Tools, last.Tools)
		same(t, "an earlier request's prompt", earlier.System, last.System)
		same(t, "an earlier request's messages", earlier.Messages, slices.Clip(last.Messages[:len(earlier.Messages)]))
	}
}
