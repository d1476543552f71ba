package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/enginetest"
)

// webApp is the shipped bobbin program, and a phone that shows its app.
type webApp struct {
	*companion
	model   *enginetest.Model
	browser *browser.Browser
	page    *browser.Page
}

func (a *webApp) send(text string, replies ...enginetest.Reply) {
	a.model.SetScript(enginetest.Sequence(replies...))
	a.page.Type("Message", text)
	a.page.Click("Send")
}

func TestWebApp(t *testing.T) {
	t.Parallel()
	a := &webApp{companion: serveCompanion(t), model: enginetest.NewModel(nil)}
	a.run("connection", "add", "test", "--url", modelserver.Serve(t, a.model)+"/v1", "--model", enginetest.ModelName)
	a.browser = browser.Launch(t)
	a.page = a.browser.Open("about:blank")
	a.page.Do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	browser.Send(a.page, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})

	a.signsIn()
	thread := a.showsASealedPreview()
	a.keepsFilesOffItsOrigin(thread)
	a.notifies(thread)
	a.sharesAnMCPServer()
	a.outlivesTheHost()
	a.signsOut()
}

func (a *webApp) consentPage() string {
	return a.url + "/connect?" + url.Values{
		"redirect_uri":   {"https://" + strings.Trim(strings.TrimPrefix(a.browser.URL(""), "chrome-extension:"), "/") + ".chromiumapp.org/"},
		"code_challenge": {strings.Repeat("c", 43)}, "code_challenge_method": {"S256"}, "name": {"Chrome on Linux"},
	}.Encode()
}

func (a *webApp) signsIn() {
	a.page.Navigate(a.consentPage())
	a.page.WaitText("bobbin pair")
	lookAt(a.t, a.page, "web-consent-code")

	a.page.Navigate(a.url)
	a.page.Type("Pairing code", "AAAA-AAAA-AAAA")
	a.page.Click("Sign in")
	a.page.WaitText("The pairing code is wrong")
	lookAt(a.t, a.page, "web-sign-in")
	a.page.Type("Pairing code", " "+strings.ToLower(a.run("pair")))
	a.page.Click("Sign in")
	a.page.WaitText("What shall we do?")
	a.page.WaitNoText("Read pages")
	lookAt(a.t, a.page, "web-new")
	if cookie := browser.Eval[string](a.page, "document.cookie"); cookie != "" {
		a.t.Errorf("a script can read the cookie %q", cookie)
	}
	if faults := browser.Send(a.page, page.GetInstallabilityErrors, cdp.Empty{}).InstallabilityErrors; len(faults) > 0 {
		a.t.Errorf("it cannot be installed: %s", browser.Literal(faults))
	}

	// The browser would hand the redirect to the extension, so it is not followed here.
	a.page.Navigate(a.consentPage())
	a.page.WaitNoText("bobbin pair")
	lookAt(a.t, a.page, "web-consent-signed-in")
	form := browser.Eval[string](a.page, `String(new URLSearchParams(new FormData(document.forms[0], document.querySelector("button"))))`)
	a.page.Navigate(a.url + "/#/new")
	a.page.WaitFor(`fetch(` + browser.Literal(a.consentPage()) + `, {
		method: "POST", redirect: "manual", body: new URLSearchParams(` + browser.Literal(form) + `),
	}).then(({ type }) => type === "opaqueredirect")`)
}

func (a *webApp) showsASealedPreview() (thread string) {
	var reached atomic.Bool
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer outside.Close()
	a.send("Make a page.", writeReply("index.html", `<h1>Hello</h1><script>
		const tries = [() => parent.localStorage.proof, () => fetch("`+outside.URL+`", { mode: "no-cors" })];
		Promise.allSettled(tries.map(async (attempt) => attempt())).then((results) => {
			document.body.append("Origin " + origin + ": " + results.map(({ status }) => status));
		});
	</script>`), enginetest.Say("Here it ", "is."))
	a.page.WaitText("Here it is.")
	a.browser.WaitInFrame(a.url+"/preview/shown", `document.body.innerText.includes("Origin null: rejected,rejected")`)
	lookAt(a.t, a.page, "web-thread")
	if reached.Load() {
		a.t.Error("the preview reached the network")
	}
	return strings.Fields(a.run("threads"))[0]
}

// keepsFilesOffItsOrigin opens a page and a picture with all the authority that a browser could be made to send.
func (a *webApp) keepsFilesOffItsOrigin(thread string) {
	const script = `<script>localStorage.ran = "yes"</script>`
	token, tab := a.run("token", "new", "test"), a.browser.Open(a.url+"/health")
	defer tab.Close()
	for name, content := range map[string]string{"page.html": script, "picture.svg": `<svg xmlns="http://www.w3.org/2000/svg">` + script + `</svg>`} {
		address := a.url + "/v1/threads/" + thread + "/files/" + name
		request, err := http.NewRequestWithContext(a.t.Context(), http.MethodPut, address, strings.NewReader(content))
		a.must(err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		a.must(err)
		_, _ = io.Copy(io.Discard, response.Body)
		a.must(response.Body.Close())

		browser.Send(tab, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{}})
		browser.Send(tab, page.Navigate, page.NavigateParams{URL: address})
		tab.WaitText(`"unauthorized"`)
		browser.Send(tab, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{"Authorization": "Bearer " + token}})
		browser.Send(tab, page.Navigate, page.NavigateParams{URL: address})
		if saved, err := os.ReadFile(a.browser.Download(name)); string(saved) != content {
			a.t.Errorf("%s was saved as %q, %v", name, saved, err)
		}
	}
	if browser.Eval[bool](a.page, `"ran" in localStorage`) {
		a.t.Error("a file ran a script on the host's origin")
	}
}

// wantNotification must not be called while one is being shown: a listing makes Chromium forget any that is not on the screen yet.
func (a *webApp) wantNotification(text string) {
	a.t.Helper()
	browser.Eventually(a.t, "the notification "+text, func() error {
		const listing = `navigator.serviceWorker.ready.then((it) => it.getNotifications()).then((all) => all.map((it) => it.title + " " + it.body).join())`
		if shown := browser.Eval[string](a.page, listing); shown != text {
			return fmt.Errorf("it shows %q", shown)
		}
		return nil
	})
}

func (a *webApp) notifies(thread string) {
	browser.Send(a.browser, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "notifications"}, Setting: "granted", Origin: a.url,
	})
	a.page.Run(`location.hash = "/settings"`)
	a.page.Click("Notifications")
	a.page.WaitText("Also while the app is closed")
	lookAt(a.t, a.page, "web-settings")
	a.model.SetScript(enginetest.Sequence(enginetest.Say("Done unseen.")))
	a.page.Run(`navigator.serviceWorker.ready.then((worker) => {
		const show = worker.showNotification.bind(worker);
		worker.showNotification = (...args) => show(...args).then(() => (globalThis.notified = true));
	})`)
	a.run("continue", thread, "Go on.")
	a.page.WaitFor(`globalThis.notified`)
	a.wantNotification("Bobbin has finished Make a page.\nDone unseen.")

	pushed, err := json.Marshal(map[string]string{"thread": thread, "title": "Title", "status": "waiting", "text": "May I?"})
	a.must(err)
	worker := a.browser.Attach(a.url + "/service-worker.js")
	worker.Run(`new Promise((value) => dispatchEvent(Object.defineProperty(new PushEvent("push", { data: ` + browser.Literal(string(pushed)) + ` }), "waitUntil", { value })))`)
	worker.Detach()
	a.wantNotification("Bobbin needs your answer Title\nMay I?")
	a.page.Click("Back")
	a.page.WaitText("Done unseen.")
	a.wantNotification("")
	a.browser.WaitInFrame(a.url+"/preview/shown", `document.body.innerText.includes("Hello")`)
}

func (a *webApp) outlivesTheHost() {
	a.kill()
	a.page.WaitText("No connection to the host")
	lookAt(a.t, a.page, "web-away")
	a.model.SetScript(enginetest.Sequence(enginetest.Say("Said meanwhile.")))
	a.run("continue", strings.Fields(a.run("threads"))[0], "And now?")
	a.serve(strings.TrimPrefix(a.url, "http://"))
	a.page.WaitText("Said meanwhile.")
	a.page.WaitNoText("No connection to the host")
	a.send("Again.", enginetest.Say("Back again."))
	a.page.WaitText("Back again.")
}

func (a *webApp) signsOut() {
	a.page.Run(`location.hash = "/settings"`)
	a.page.Click("Sign out")
	a.page.ClickCSS("dialog [type=submit]")
	a.page.WaitText("Sign in to Bobbin")
	if tokens := a.run("token", "list"); strings.Contains(tokens, "Web app") {
		a.t.Errorf("the tokens are still\n%s", tokens)
	}
}
