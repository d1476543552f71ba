package simtest

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
)

type moveOptions struct {
	seed      uint64
	noFlushes bool
	// unstamped gives the host no way to tell a duplicate.
	unstamped bool
}

// moveRun is one thread between two real engines. Calls race, and the run decides what happens next whenever all of them wait.
type moveRun struct {
	moveOptions
	random        *rand.Rand
	browser, host *side
	net           *network
	model         *enginetest.Model
	thread        string
	counts        map[string]int

	mu     sync.Mutex
	trace  []string
	broken error
	// faulted means that an engine has died, or a disk has failed.
	faulted bool
	held    []waiter
	// calls counts the user's calls that have not returned.
	calls, requests, longestHistory int
	epoch                           int64
	jobs, attempts                  map[string]bool
	sends                           []*sent
	files                           map[string]*savedFile
}

func simulateMoves(t *testing.T, given moveOptions, scenario func(*moveRun)) (counts map[string]int, err error) {
	synctest.Test(t, func(*testing.T) {
		r := &moveRun{
			moveOptions: given, random: rand.New(rand.NewPCG(given.seed, 2)), net: &network{}, counts: map[string]int{},
			jobs: map[string]bool{}, attempts: map[string]bool{}, files: map[string]*savedFile{},
		}
		r.browser = &side{name: api.PlaceBrowser, run: r, disk: crashdisk.New(given.seed)}
		r.host = &side{name: api.PlaceHost, run: r, disk: crashdisk.New(given.seed + 1)}
		r.model, counts = enginetest.NewModel(r.script), r.counts
		defer explain(&err, &r.trace)
		defer r.stop(r.host)
		defer r.stop(r.browser)
		r.setUp()
		scenario(r)
		r.audit()
	})
	return counts, err
}

func (r *moveRun) log(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trace = append(r.trace, fmt.Sprintf(format, args...))
}

func (r *moveRun) count(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts[what]++
}

func (r *moveRun) failf(format string, args ...any) { panic(violation{fmt.Errorf(format, args...)}) }

func (r *moveRun) setUp() {
	for _, s := range []*side{r.host, r.browser} {
		r.start(s)
		need(r, s, api.ConnectionsPut, api.Connection{ID: "c", Kind: api.KindChat, BaseURL: "http://127.0.0.1:1/v1"})
	}
	need(r, r.browser, api.HostsAttach, api.HostAddress{URL: hostOrigin})
	r.thread = need(r, r.browser, api.ThreadsCreate, api.CreateParams{Connection: "c", Model: "m", Title: "Moving"}).ID
}

// start opens an engine, through whatever its disk has planned.
func (r *moveRun) start(s *side) {
	ports := engine.Ports{Disk: s.disk, HTTP: s, Runner: s}
	if r.noFlushes {
		ports.Disk = unflushedDisk{s.disk}
	}
	var listener func(api.Event)
	if s == r.host {
		listener = r.net.publish
	}
	for s.engine == nil {
		var err error
		if s.engine, err = engine.Open(ports, listener); err == nil {
			return // Its disk may have crashed even so, which rest finds.
		} else if s.down() {
			s.disk.Restart(r.loss())
		} else if s.disk.Heal(); api.KindOf(err) != api.Unavailable {
			r.failf("the %s does not open: %w", s.name, err)
		}
	}
}

func (r *moveRun) loss() crashdisk.Loss {
	return []crashdisk.Loss{crashdisk.Keep, crashdisk.Drop, crashdisk.Tear, crashdisk.Kill}[r.random.IntN(4)]
}

// stop ends an engine without letting it reach its disk or the network again.
func (r *moveRun) stop(s *side) {
	r.noteFault()
	s.disk.Crash()
	if r.net.cutStreams(); s.engine != nil {
		_ = s.engine.Close() // It can only report the crash.
	}
	s.engine = nil
	synctest.Wait()
}

func (r *moveRun) noteFault() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faulted = true
}

func (r *moveRun) kill(s *side, loss crashdisk.Loss) {
	r.log("the %s is KILLED at operation %d: %s", s.name, s.disk.Operations(), loss)
	r.count("kills of the " + string(s.name))
	r.stop(s)
	s.disk.Restart(loss)
	s.lookedAt = -1
}

// rest waits until nothing happens any more, takes down a side whose disk has crashed, and holds the rest to the rules.
func (r *moveRun) rest() {
	synctest.Wait()
	for _, s := range []*side{r.browser, r.host} {
		if s.engine != nil && s.down() {
			r.kill(s, r.loss())
		}
	}
	r.mu.Lock()
	broken := r.broken
	if r.mu.Unlock(); broken != nil {
		panic(violation{broken})
	}
	if r.thread != "" && r.browser.holdsUnsealed(r.thread) && r.host.holdsUnsealed(r.thread) {
		r.failf("%s", twoLiveCopies)
	}
}

const twoLiveCopies = "there are two live copies"

// deliver hands a request to the host, or a response to the browser.
func (r *moveRun) deliver(p *packet) {
	r.log("%s arrives", p)
	switch host := r.host.engine; {
	case p.response != nil:
		if p.to != nil {
			p.to <- p.response
		}
	case host == nil:
		p.cut()
	default:
		go func() {
			if p.response = r.net.serve(host, p); r.host.down() {
				p.cut()
			} else if p.to != nil {
				r.net.add(&r.net.moving, p)
			}
		}()
	}
	r.rest()
}

// flow delivers all that is on its way, in order, until nothing is.
func (r *moveRun) flow() {
	for r.rest(); ; {
		if p := r.net.take(&r.net.moving, 0); p != nil {
			r.deliver(p)
		} else if r.net.deliverEvents() {
			r.rest()
		} else {
			return
		}
	}
}

// release lets one model's reply or job come to its end, and reports whether there was one.
func (r *moveRun) release(at int) bool {
	r.mu.Lock()
	if len(r.held) == 0 {
		r.mu.Unlock()
		return false
	}
	at %= len(r.held)
	next := r.held[at]
	r.held = slices.Delete(r.held, at, at+1)
	r.mu.Unlock()
	r.log("an effect ends")
	next.Open()
	r.rest()
	return true
}

// releaseReply leaves the jobs running.
func (r *moveRun) releaseReply() bool {
	at := slices.IndexFunc(r.held, func(held waiter) bool {
		_, isReply := held.(*enginetest.Gate)
		return isReply
	})
	return at >= 0 && r.release(at)
}

// pass lets time go by, on a network that works.
func (r *moveRun) pass(span time.Duration) {
	const tick = time.Second
	for ; span > 0; span -= tick {
		time.Sleep(tick)
		r.flow()
	}
}

// launch starts a call and leaves it to race. Its outcome is noted under the run's lock.
func launch[P, R any](r *moveRun, s *side, method api.Method[P, R], params P, note func(R, error)) {
	caller := s.engine
	if caller == nil {
		return
	}
	encoded, _ := json.Marshal(params)
	r.log("%s on the %s: %s", method.Name, s.name, encoded)
	r.mu.Lock()
	r.calls++
	r.mu.Unlock()
	go func() {
		result, err := method.Call(context.Background(), caller, params)
		r.log("%s on the %s returns: %v", method.Name, s.name, err)
		r.mu.Lock()
		defer r.mu.Unlock()
		if kind := api.KindOf(err); kind == api.Internal || kind == api.Corrupt || kind == api.Invalid {
			r.broken = fmt.Errorf("%s failed (%s): %w", method.Name, kind, err)
		}
		r.calls--
		note(result, err)
	}()
	r.rest()
}

// attempt runs a call to its end on a network that works.
func attempt[P, R any](r *moveRun, s *side, method api.Method[P, R], params P) (result R, err error) {
	returned := false
	launch(r, s, method, params, func(got R, failure error) { result, err, returned = got, failure, true })
	r.until(method.Name+" returns", func() bool { return returned })
	return result, err
}

// until lets the network, the effects and time go on until something holds under the run's lock.
func (r *moveRun) until(what string, holds func() bool) {
	for range 300 {
		r.flow()
		r.mu.Lock()
		held := holds()
		if r.mu.Unlock(); held {
			return
		} else if !r.release(0) {
			time.Sleep(time.Second)
		}
	}
	r.failf("it never comes to pass that %s", what)
}

func need[P, R any](r *moveRun, s *side, method api.Method[P, R], params P) R {
	result, err := attempt(r, s, method, params)
	if err != nil {
		r.failf("%s failed on the %s: %w", method.Name, s.name, err)
	}
	return result
}
