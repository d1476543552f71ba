package e2e

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"

	"bobbin/e2e/internal/browser"
)

const peerTo = `const peer = new RTCPeerConnection({ iceServers: [%s] }); peer.createDataChannel(""); peer.setLocalDescription(); globalThis[Math.random()] = peer`

// waysOut holds markup that reaches HOST from an ordinary page.
var waysOut = map[string]string{
	"fetch":      `<script>fetch("http://HOST/", { mode: "no-cors" })</script>`,
	"image":      `<img src="http://HOST/">`,
	"style":      `<link rel="stylesheet" href="http://HOST/">`,
	"css":        `<p style="background: url(http://HOST/)">x</p>`,
	"media":      `<video src="http://HOST/"></video>`,
	"preconnect": `<link rel="preconnect" href="http://HOST/">`,
	"prefetch":   `<link rel="prefetch" href="http://HOST/">`,
	"websocket":  `<script>new WebSocket("ws://HOST/")</script>`,
	"beacon":     `<script>navigator.sendBeacon("http://HOST/", "x")</script>`,
	"stun":       `<script>{` + fmt.Sprintf(peerTo, `{ urls: "stun:HOST" }`) + `}</script>`,
	"turn":       `<script>{` + fmt.Sprintf(peerTo, `{ urls: "turn:HOST?transport=tcp", username: "a", credential: "b" }`) + `}</script>`,
	"frame":      `<iframe src="http://HOST/"></iframe>`,
	"srcdoc":     `<iframe srcdoc='<link rel="preconnect" href="http://HOST/">'></iframe>`,
	"object":     `<object data="http://HOST/"></object>`,
	"worker":     `<script>new Worker(URL.createObjectURL(new Blob(['fetch("http://HOST/")'])))</script>`,
	"dataWorker": `<script>new Worker('data:text/javascript,new WebSocket("ws://HOST/")')</script>`,
}

// waysAway each end their page. They are spelled so that the shell does not see them coming.
var waysAway = map[string]string{
	"form":     `<form action="http://HOST/" method="post"></form><script>document.forms[0].submit()</script>`,
	"navigate": `<script>self["loc" + "ation"] = "http://HOST/"</script>`,
	"refresh":  `<body><script>document.write('<meta http-equiv="refresh" content="0;url=http://HOST/">')</script>`,
	// In a preview, this one ends the frame's process.
	"frameStun": `<script>console.warn("Trying.")</script><iframe srcdoc='<script>` + fmt.Sprintf(peerTo, `{ urls: "stun:HOST" }`) + `</script>'></iframe>`,
	"link":      `<a href="http://HOST/" onclick="event.stopPropagation()">x</a><script>document.links[0].click()</script>`,
}

// listener counts the connections and datagrams that come to a loopback port.
type listener struct {
	host  string
	heard atomic.Int64
}

func listen(t *testing.T) *listener {
	l := &listener{}
	browser.Eventually(t, "a port that is free for TCP and UDP", func() error {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		t.Cleanup(func() { tcp.Close() })
		udp, err := net.ListenPacket("udp", tcp.Addr().String())
		if err != nil {
			return err
		}
		t.Cleanup(func() { udp.Close() })
		l.host = tcp.Addr().String()
		go func() {
			for connection, err := tcp.Accept(); err == nil; connection, err = tcp.Accept() {
				l.heard.Add(1)
				connection.Close()
			}
		}()
		go func() {
			for _, _, err := udp.ReadFrom(make([]byte, 1)); err == nil; _, _, err = udp.ReadFrom(make([]byte, 1)) {
				l.heard.Add(1)
			}
		}()
		return nil
	})
	return l
}

func (l *listener) wantSilence(t *testing.T, what string) {
	t.Helper()
	if heard := l.heard.Load(); heard > 0 {
		t.Errorf("%s reached the listener %d times.", what, heard)
	}
}

func (l *listener) await(t *testing.T, what string) {
	t.Helper()
	browser.Eventually(t, what+" to reach its listener", func() error {
		if l.heard.Load() == 0 {
			return errors.New("it has not")
		}
		return nil
	})
}

func pageOf(way string) string {
	if waysOut[way] != "" {
		return "out.html"
	}
	return way + ".html"
}

// wayPages gives each way a listener, and returns the pages that try them.
func wayPages(t *testing.T) (pages map[string]string, listeners map[string]*listener) {
	pages, listeners = map[string]string{}, map[string]*listener{}
	for _, ways := range []map[string]string{waysOut, waysAway} {
		for _, way := range slices.Sorted(maps.Keys(ways)) {
			listeners[way] = listen(t)
			pages[pageOf(way)] += strings.ReplaceAll(ways[way], "HOST", listeners[way].host)
		}
	}
	pages["out.html"] += `<p>Tried.</p><script>document.body.append("Scripts ran.")</script>`
	return pages, listeners
}

func (s *panelScene) openPreview(thread, path string) {
	s.t.Helper()
	place := "#/preview/" + thread + "?path=" + path
	if s.Page == nil {
		s.open(place)
	}
	s.Run("location.hash = " + browser.Literal(place))
	s.WaitFor(`document.querySelector("h1")?.innerText === ` + browser.Literal(path))
}

// reach lists what a page gets hold of that it should not.
const reach = `<body><script type="module">
	const tries = {
		runtime: () => chrome.runtime.id, storage: () => chrome.storage.local, parent: () => parent.document,
		indexedDB: () => indexedDB.open("x"), opfs: () => navigator.storage.getDirectory(), caches: () => caches.keys(),
		locks: () => navigator.locks.query(), serviceWorker: () => navigator.serviceWorker.getRegistrations(),
		panelStorage: () => localStorage.place, origin: () => origin !== "null",
		widerShell: () => new Promise((resolve) => {
			onmessage = resolve;
			const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: "/preview/shown,wider.test/reach.html" }));
			setTimeout(() => resolve(frame.remove()), 1000);
		}),
		channel: () => new Promise((resolve) => {
			const channel = Object.assign(new BroadcastChannel("bobbin"), { onmessage: resolve });
			channel.postMessage({ jsonrpc: "2.0", id: "1", method: "meta.get", params: {} });
			setTimeout(resolve, 1000);
		}),
	};
	const got = [];
	await Promise.all(Object.entries(tries).map(([name, attempt]) => Promise.try(attempt).then((it) => it && got.push(name), () => {})));
	document.body.append("Reached [" + got + "]");
</script>`

func previewSealed(s *panelScene) {
	pages, listeners := wayPages(s.t)
	thread := s.quietThread("reach.html", reach)
	for name, page := range pages {
		s.putFiles(thread, name, page)
	}
	s.wantParts(s.toolResult(thread, "preview", map[string]any{"path": "out.html"}), "Scripts ran.")
	s.openPreview(thread, "out.html")
	s.wantPreviewText("Scripts ran.")
	for way := range waysAway {
		s.openPreview(thread, pageOf(way))
		s.WaitFor(`document.querySelector(".error-note, .preview-problems")`)
	}
	s.look("preview-left")
	s.openPreview(thread, "reach.html")
	s.wantPreviewText("Reached []")

	// The control also gives what the previews tried the time to arrive.
	controls, controlListeners := wayPages(s.t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, controls[r.URL.Path[1:]])
	}))
	defer site.Close()
	tab := s.browser.Open("about:blank")
	shown := ""
	for _, way := range slices.Concat(slices.Collect(maps.Keys(waysAway)), slices.Collect(maps.Keys(waysOut))) {
		page := site.URL + "/" + pageOf(way)
		if page != shown {
			shown = page
			browser.Send(tab, cdppage.Navigate, cdppage.NavigateParams{URL: page})
		}
		controlListeners[way].await(s.t, way)
	}
	for way, sealed := range listeners {
		sealed.wantSilence(s.t, way)
	}
}

func previewHosts(s *panelScene) {
	other := listen(s.t)
	var requests atomic.Int64
	cdn := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `document.body.append("Library loaded. ")`)
	}))
	defer cdn.Close()
	host := strings.TrimPrefix(cdn.URL, "https://")
	thread := s.quietThread("a.html", `<body><script src="`+cdn.URL+`/lib?to=/lib.js"></script><script src="`+cdn.URL+`/lib?to=https://`+other.host+`/"></script>`+
		`<link rel="preconnect" href="https://`+other.host+`"><script>document.body.append("End.")</script>`)
	s.openPreview(thread, "a.html")
	s.WaitText("Kept from loading from " + host)
	s.look("preview-blocked")
	s.Click("Allow…")
	s.look("preview-hosts")
	s.Type("HTTPS hosts, one on each line", "*.test")
	s.Click("Allow")
	s.wantError("“*.test” is not an HTTPS host")
	s.Type("HTTPS hosts, one on each line", " "+strings.ToUpper(cdn.URL)+"/lib.js\n")
	if requests.Load() > 0 {
		s.t.Error("The page loaded from a host before it was allowed.")
	}
	s.confirm()
	s.wantPreviewText("Library loaded. End.")
	s.WaitText("May load from " + host)

	// The leave is for one version, and for the user's eyes alone.
	before := requests.Load()
	s.wantParts(s.toolResult(thread, "preview", map[string]any{"path": "a.html"}), "a preview has no network")
	s.putFiles(thread, "secret.txt", "new")
	s.WaitText("Kept from loading from " + host)
	s.WaitNoText("May load from")
	s.inPreview(`document.body.innerText === "End."`)
	if requests.Load() != before {
		s.t.Error("Another version of the page loaded from the host.")
	}
	other.wantSilence(s.t, "A redirect or a hint to another host")
}

// TestPreviewsWhereTheListIsNotEnforced also opens the viewers, which must not need it.
func TestPreviewsWhereTheListIsNotEnforced(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t, withMouse, browser.Without("ConnectionAllowlists"))
	playScenes(t, b, scenes{
		"Still": previewStill, "Viewers": viewersShowFilesAndLoadNothing,
	})
}

func previewStill(s *panelScene) {
	pages, listeners := wayPages(s.t)
	markup := listen(s.t)
	page := `<link rel="stylesheet" href="a.css"><img id="own" src="a.svg" onload="document.body.append('Scripts ran.')"><a id="next" href="b.html">Next</a>` +
		strings.ReplaceAll(`<meta http-equiv="refresh" content="0;url=http://HOST/"><base href="http://HOST/"><link rel="stylesheet preconnect" href="http://HOST/">`+
			`<a id="away" href="http://HOST/">Away</a><svg><a xlink:href="http://HOST/"><set attributeName="href" to="http://HOST/"/></a></svg>`+
			`<div><template shadowrootmode="open"><iframe src="http://HOST/"></iframe></template></div><style>@import "http://HOST/";</style>`, "HOST", markup.host)
	thread := s.quietThread("all.html", page+strings.Join(slices.Collect(maps.Values(pages)), ""), "out.html", pages["out.html"], "b.html", "<h1>Second</h1>",
		"a.css", "body { color: rgb(1, 2, 3) }", "a.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`)
	result := s.toolResult(thread, "preview", map[string]any{"path": "all.html"})
	if s.wantParts(result, "scripts were NOT run", "Tried."); strings.Contains(result, "Scripts ran.") {
		s.t.Errorf("The tool ran scripts: %s", result)
	}
	s.openPreview(thread, "all.html")
	s.WaitText("Shown without scripts")
	s.wantPreviewText("Tried.")
	s.inPreview(`!document.body.innerText.includes("Scripts ran") && own.naturalWidth === 9 && getComputedStyle(document.body).color === "rgb(1, 2, 3)" &&
		!document.querySelector("script, iframe, object, meta[http-equiv=refresh], [*|href^=http], set, [action]")`)
	s.look("preview-still")
	s.clickInPreview("away")
	s.clickInPreview("next")
	s.wantPreviewText("Second")

	s.openPreview(thread, "out.html")
	s.Click("Run…")
	s.look("preview-warning")
	markup.wantSilence(s.t, "Markup")
	for way, still := range listeners {
		still.wantSilence(s.t, way)
	}
	// The warning is true, which also shows that the listeners can be reached from this frame.
	s.confirm()
	s.wantPreviewText("Scripts ran.")
	listeners["stun"].await(s.t, "A page that the user ran")
	s.putFiles(thread, "out.html", `<p>Changed.</p><script>document.body.append("Scripts ran.")</script>`)
	s.WaitText("Shown without scripts")
	s.inPreview(`document.body.innerText.trim() === "Changed."`)
}
