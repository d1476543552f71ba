package bench

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// measureLinux times commands in the built extension.
func measureLinux(s *stage) []figure {
	const installs = 3
	var starting comparison
	var r *panelRig
	for range installs {
		s.close()
		starting.add(false, s.coldBoot())
		r = s.panelRig()
		// A user takes longer than this to connect a model, while the engine's code is still being optimised.
		time.Sleep(5 * time.Second)
		starting.add(true, r.command(r.newThread("First"), "echo hi", "hi"))
	}
	thread := r.newThread("Commands")
	const python = "python3 -c 'print(1)'"
	return []figure{
		starting.ratio("The first command after install, against a cold boot", 0.2),
		r.amongManyFiles(),
		r.beforeAndAfter("echo hi in the waiting shell, against in a new bash", thread, "bash -c 'echo hi'", "echo hi", "hi"),
		r.beforeAndAfter("Python's start, against one without compiled modules", thread, "PYTHONPYCACHEPREFIX=/none "+python, python, "1"),
		r.idle(thread),
		r.seconds("Seconds to create 1,000 small files", thread, "mkdir d; for n in {1..1000}; do echo $n >d/$n; done", "995 more"),
		r.seconds("Seconds to read them", thread, "cat d/* | wc -l", "1000"),
		s.zipped(),
	}
}

// command gives the milliseconds from a model's call of bash to the request that holds its result.
func (r *panelRig) command(thread, line, want string) float64 {
	return r.call(thread, enginetest.Call("bash", map[string]string{"command": line}), want)
}

// call is command for any tool.
func (r *panelRig) call(thread string, call enginetest.Reply, want string) float64 {
	const thinking = 500 * time.Millisecond
	var called time.Time
	var took time.Duration
	var result string
	r.serve(modelserver.Handler(enginetest.NewModel(func(request enginetest.Request) enginetest.Reply {
		if called.IsZero() {
			time.Sleep(thinking)
			called = time.Now()
			return call
		}
		took, result = time.Since(called), request.Last().Text
		return enginetest.Say("Done.")
	})))
	ask(r.extension, api.TurnSend, api.SendParams{Thread: thread, Text: "Go on."})
	r.awaitEnd(thread)
	require(strings.Contains(result, want) && !failedResult.MatchString(result), "%s gave %.500s", call.Calls[0].Arguments, result)
	return took.Seconds() * 1000
}

func (r *panelRig) seconds(measure, thread, line, want string) figure {
	return figure{measure, r.command(thread, line, want) / 1000, noTarget, "one run"}
}

func (r *panelRig) beforeAndAfter(measure, thread, before, after, want string) figure {
	const pairs = 7
	lines := map[bool]string{false: before, true: after}
	r.command(thread, before+"; "+after, want)
	var running comparison
	interleave(pairs, func(_ int, isAfter bool) { running.add(isAfter, r.command(thread, lines[isAfter], want)) })
	return running.ratio(measure, noTarget)
}

func (r *panelRig) amongManyFiles() figure {
	const pairs, count = 15, 20_000
	threads := map[bool]string{false: r.newThread("Empty"), true: r.threadOfEmptyFiles(count)}
	var running comparison
	for _, thread := range threads {
		r.command(thread, "true", "code 0")
	}
	interleave(pairs, func(_ int, large bool) { running.add(large, r.command(threads[large], "true", "code 0")) })
	return running.ratio("true among 20,000 files, against in an empty workspace", 1.5)
}

// idle counts every process of the browser, with a terminal open at its prompt.
func (r *panelRig) idle(thread string) figure {
	const settling, span = 15 * time.Second, 20 * time.Second
	source := ask(r.extension, api.TerminalOpen, api.TerminalParams{Thread: thread, Columns: 80, Rows: 24}).Source
	time.Sleep(settling)
	used := func() (seconds float64) {
		all, err := chromedp.CallBrowser(r.session.Context, systeminfo.GetProcessInfo, cdp.Empty{})
		must(err)
		for _, process := range all.ProcessInfo {
			seconds += process.CPUTime
		}
		return seconds
	}
	before := used()
	time.Sleep(span)
	seconds := used() - before
	require(ask(r.extension, api.OutputRead, api.OutputParams{Thread: thread, Source: source}).Running, "the terminal has ended")
	ask(r.extension, api.TerminalClose, api.ThreadRef{Thread: thread})
	return figure{"Percent of a core that the idle browser takes", 100 * seconds / span.Seconds(), 1, fmt.Sprintf("%.2f s in %s", seconds, span)}
}

// coldBoot boots the image's kernel in a browser of its own.
func (s *stage) coldBoot() float64 {
	defer s.close()
	site := s.folder()
	must(s.checkout.Module("scripts/internal/bench/boot.ts", site, "boot"))
	image, err := s.checkout.Image(s.ctx, false)
	must(err)
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(site)))
	routes.Handle("/image/", http.StripPrefix("/image", http.FileServer(http.Dir(image))))
	server := httptest.NewServer(routes)
	s.onClose(server.Close)
	_, page := s.launch(s.folder())
	page.load(server.URL)
	_, err = page.evaluate(`void (new Worker("boot.js?use-scheduling-api", { type: "module" }).onmessage = ({ data }) => globalThis.took ??= data)`)
	must(err)
	eventually(s.ctx, "the boot", func() bool { return page.holds(`"took" in globalThis`) })
	return (&panelRig{panel: page}).number("took")
}

func (s *stage) zipped() figure {
	built := filepath.Join(s.folder(), "extension")
	must(s.checkout.Extension(s.ctx, built))
	file, err := os.Create(built + ".zip")
	must(err)
	defer file.Close()
	archive := zip.NewWriter(file)
	must(archive.AddFS(os.DirFS(built)))
	must(archive.Close())
	size, err := file.Seek(0, io.SeekCurrent)
	must(err)
	return figure{"MB of the zipped extension", float64(size) / 1e6, 60, fmt.Sprint(size, " bytes")}
}
