package bench

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"bobbin/shared/api"
)

const megabyte = 1_000_000

// measureMoves moves a thread between a real host and the built extension. Both start afresh after the
// thread is made, since memory that they already held would hide what a move takes.
func measureMoves(s *stage) []figure {
	const files, fileBytes = 10, 50 * megabyte
	host := s.serve()
	thread := callServed(host, api.ThreadsCreate, api.CreateParams{Title: "Large"}).ID
	var digests []string
	for at, content := 0, make([]byte, fileBytes); at < files; at++ {
		_, _ = rand.NewChaCha8([32]byte{byte(at)}).Read(content) // It does not compress.
		digests = append(digests, hex.EncodeToString(new(sha256.Sum256(content))[:]))
		answer, err := host.open(s.ctx, http.MethodPut, fmt.Sprintf("threads/%s/files/%d.bin", thread, at), content)
		must(err)
		must(answer.Close())
	}
	s.close()
	s.startServing(host)
	r := s.panelRig()
	ask(r.extension, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: host.url}, Token: host.token})
	// The engine's code is still being optimised, which takes memory and gives it back.
	time.Sleep(10 * time.Second)

	sides := []struct {
		name      string
		processes []int64
		before    int64
	}{{name: "the browser", processes: r.processes()}, {name: "the host", processes: []int64{int64(host.pid)}}}
	for at := range sides {
		sides[at].before = resident(sides[at].processes)
		require(sides[at].before > 0, "this benchmark reads /proc, and so needs Linux")
	}
	var figures []figure
	for _, to := range []api.Place{api.PlaceBrowser, api.PlaceHost} {
		began := time.Now()
		peaks := peakMemory(func() { r.move(thread, to) }, sides[0].processes, sides[1].processes)
		took := time.Since(began).Seconds()
		listed := ask(r.extension, api.FilesList, api.FilesParams{Thread: thread}).Files
		require(len(listed) == files, "%d files have arrived", len(listed))
		for at, file := range listed {
			require(file.Digest == digests[at], "%s has changed", file.Path)
		}
		for at, side := range sides {
			figures = append(figures, figure{
				fmt.Sprintf("MB of extra memory in %s, as 500 MB move to the %s", side.name, to), float64(peaks[at]-side.before) / megabyte, 200,
				fmt.Sprintf("from %d to %d MB resident", side.before/megabyte, peaks[at]/megabyte),
			})
		}
		figures = append(figures, figure{fmt.Sprintf("Seconds for 500 MB to move to the %s", to), took, noTarget, fmt.Sprintf("%.0f MB a second", files*fileBytes/megabyte/took)})
	}
	return figures
}

// move takes longer than one call into the browser may.
func (r *panelRig) move(thread string, to api.Place) {
	_, err := r.own.evaluate(fmt.Sprintf(`globalThis.moved = undefined;
		void ask("threads.move", {thread: %q, to: %q}).then(({ place = "browser" }) => place, String).then((outcome) => globalThis.moved = outcome)`, thread, to))
	must(err)
	for deadline := time.Now().Add(longestTurn); !r.own.holds("globalThis.moved !== undefined") && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
	}
	outcome, err := r.own.evaluate("globalThis.moved")
	must(err)
	require(string(outcome) == fmt.Sprintf("%q", to), "the move ended with %s", outcome)
}

func (r *panelRig) processes() (ids []int64) {
	all, err := chromedp.CallBrowser(r.session.Context, systeminfo.GetProcessInfo, cdp.Empty{})
	must(err)
	for _, process := range all.ProcessInfo {
		ids = append(ids, process.ID)
	}
	return ids
}

// peakMemory samples groups of processes during work.
func peakMemory(work func(), groups ...[]int64) []int64 {
	peaks, done := make([]int64, len(groups)), make(chan struct{})
	var sampling sync.WaitGroup
	defer sampling.Wait()
	defer close(done)
	sampling.Go(func() {
		for tick := time.Tick(20 * time.Millisecond); ; {
			for at, group := range groups {
				peaks[at] = max(peaks[at], resident(group))
			}
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	})
	work()
	return peaks
}

// resident adds up the processes' resident bytes, as Linux counts them. One that has ended has none.
func resident(processes []int64) (total int64) {
	for _, id := range processes {
		var size, pages int64
		stats, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", id))
		_, _ = fmt.Fscan(bytes.NewReader(stats), &size, &pages)
		total += pages * int64(os.Getpagesize())
	}
	return total
}
