package simtest

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
)

var (
	moveRuns   = flag.Int("moves", 12, "how many random runs of moves to simulate")
	everyPoint = flag.Bool("every-point", false, "fail a move at every message and every operation of both disks")
)

// moveMishap is one thing that goes wrong in a reference move.
type moveMishap struct {
	to api.Place
	// Either something happens to the nth packet of a method, or a side's disk has a fault at an operation.
	happens, packet string
	side            api.Place
	fault           crashdisk.Fault
	operation       int
}

var packetMishaps = map[string]func(*moveRun, *packet){
	"the browser is killed": func(r *moveRun, p *packet) {
		r.kill(r.browser, r.loss())
		r.deliver(p)
	},
	"the host is killed": func(r *moveRun, p *packet) {
		r.kill(r.host, r.loss())
		r.deliver(p)
	},
	"the connection is cut, and a request comes late": func(r *moveRun, p *packet) {
		r.net.refuse(true)
		r.net.cutStreams()
		r.delay(p)
		p.cut()
	},
	"it comes twice": func(r *moveRun, p *packet) {
		r.delay(p)
		r.duplicate(p)
	},
}

// delay has a copy of a request come at some later time.
func (r *moveRun) delay(p *packet) {
	r.count("requests that came late")
	r.net.add(&r.net.late, &packet{method: p.method, stamp: p.stamp, params: p.params})
}

// duplicate delivers a request twice at once, and the browser gets the second's response.
func (r *moveRun) duplicate(p *packet) {
	r.count("requests that came twice")
	r.deliver(&packet{method: p.method, stamp: p.stamp, params: p.params})
	p.response = nil
	r.deliver(p)
}

// reference moves a thread that has a job running and a request under way, and races each step with a send and saves.
// It gives the move's packets, and the operations of each disk at its start and its end.
func (m moveMishap) reference(r *moveRun) (packets []string, operations map[api.Place][2]int) {
	need(r, r.browser, api.ThreadsMove, api.MoveParams{Thread: r.thread, To: api.PlaceHost})
	if m.to == api.PlaceHost {
		need(r, r.browser, api.ThreadsMove, api.MoveParams{Thread: r.thread, To: api.PlaceBrowser})
	}
	r.save(r.browser, "a")
	r.send(r.browser, "spawn")
	r.flow()
	r.release(0)
	r.flow()

	sides := map[api.Place]*side{api.PlaceBrowser: r.browser, api.PlaceHost: r.host}
	began := map[api.Place]int{api.PlaceBrowser: r.browser.disk.Operations(), api.PlaceHost: r.host.disk.Operations()}
	if m.fault != "" {
		r.noteFault()
		sides[m.side].disk.Plan(m.fault, m.operation)
	}
	r.move(m.to, false)
	for seen := map[string]bool{}; ; {
		p := r.net.take(&r.net.moving, 0)
		switch {
		case p == nil && r.releaseReply():
			continue
		case p == nil:
			operations = map[api.Place][2]int{}
			for name, s := range sides {
				operations[name] = [2]int{began[name], s.disk.Operations()}
			}
			return packets, operations
		case !strings.HasPrefix(p.method, "moves.") && !strings.HasPrefix(p.method, "transfers.") || seen[p.String()]:
			r.deliver(p)
			continue
		}
		name := p.String()
		seen[name], packets = true, append(packets, name)
		r.send(r.browser, "race")
		r.save(r.browser, "a")
		if r.save(r.host, "a"); name == m.packet {
			packetMishaps[m.happens](r, p)
		} else {
			r.deliver(p)
		}
		r.rest()
	}
}

func TestEveryStepOfAMove(t *testing.T) {
	var mishaps []moveMishap
	for _, to := range []api.Place{api.PlaceHost, api.PlaceBrowser} {
		var packets []string
		var operations map[api.Place][2]int
		var flushes [2][]int
		_, err := simulateMoves(t, moveOptions{}, func(r *moveRun) {
			packets, operations = moveMishap{to: to}.reference(r)
			flushes = [2][]int{r.browser.disk.FlushOperations(), r.host.disk.FlushOperations()}
			if moved := need(r, r.browser, api.ThreadsGet, api.ThreadRef{Thread: r.thread}); (moved.Place == api.PlaceHost) != (to == api.PlaceHost) {
				r.failf("the thread has not moved to the %s", to)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, packet := range packets {
			// What only asks changes nothing.
			for happens := range packetMishaps {
				if *everyPoint || !strings.Contains(packet, "moves.offer") && !strings.Contains(packet, "moves.assess") && !strings.Contains(packet, "transfers.close") {
					mishaps = append(mishaps, moveMishap{to: to, happens: happens, packet: packet})
				}
			}
		}
		for at, name := range []api.Place{api.PlaceBrowser, api.PlaceHost} {
			mishaps = append(mishaps, diskMishaps(moveMishap{to: to, side: name}, operations[name], flushes[at])...)
		}
	}
	if testing.Short() {
		mishaps = mishaps[:1]
	}
	inParallel(t, len(mishaps), func(t *testing.T, run int) (map[string]int, error) {
		counts, err := simulateMoves(t, moveOptions{seed: uint64(run)}, func(r *moveRun) { mishaps[run].reference(r) })
		if err != nil {
			err = fmt.Errorf("with %+v: %w", mishaps[run], err)
		}
		return counts, err
	})
}

func diskMishaps(m moveMishap, span [2]int, flushes []int) (mishaps []moveMishap) {
	if !*everyPoint {
		return nil
	}
	for m.fault, m.operation = crashdisk.Crash, 0; m.operation < span[1]-span[0]; m.operation++ {
		mishaps = append(mishaps, m)
	}
	for _, flush := range flushes {
		for _, m.fault = range []crashdisk.Fault{crashdisk.FailedFlush, crashdisk.Full, crashdisk.Frozen} {
			if m.operation = flush - span[0]; flush >= span[0] && flush < span[1] {
				mishaps = append(mishaps, m)
			}
		}
	}
	return mishaps
}

func TestRandomMoves(t *testing.T) {
	playSeeds(t, *moveRuns, "-moves 1", func(t *testing.T, seed uint64) (map[string]int, error) {
		return simulateMoves(t, moveOptions{seed: seed}, (*moveRun).wander)
	})
}

// wander does random things. A quarter of the runs have no fault but the network's.
func (r *moveRun) wander() {
	gentle := r.seed%4 == 0
	for range 600 {
		s := []*side{r.browser, r.host}[r.random.IntN(2)]
		switch roll := r.random.IntN(200); {
		case roll < 150:
			r.stirNetwork()
		case roll < 158:
			r.release(r.random.IntN(4))
		case roll < 164:
			r.net.deliverEvents()
		case roll < 167:
			span := []time.Duration{time.Second, time.Second, time.Second, 5 * time.Second, 20 * time.Second, 11 * time.Minute}[r.random.IntN(6)]
			if gentle {
				span = min(span, 20*time.Second) // Or a model's silence would cut its request off.
			}
			r.log("%v pass", span)
			time.Sleep(span)
		case roll < 189:
			r.act(s)
		case roll < 198:
			r.net.refuse(false)
			if s.disk.Heal(); s.engine == nil {
				r.log("the %s starts", s.name)
				r.start(s)
			}
		case !gentle && s.engine != nil:
			r.strike(s)
		}
		r.rest()
	}
}

func (r *moveRun) stirNetwork() {
	roll := r.random.IntN(200)
	if roll < 4 {
		if p := r.net.take(&r.net.late, r.random.IntN(8)); p != nil {
			r.deliver(p)
		}
		return
	}
	p := r.net.take(&r.net.moving, max(0, r.random.IntN(8)-5))
	switch {
	case p == nil:
	case roll < 6:
		r.log("%s is CUT", p)
		r.count("cuts")
		if p.cut(); p.response == nil {
			r.delay(p)
		}
	case roll < 7:
		r.log("the network is DOWN")
		r.count("cuts")
		r.net.refuse(true)
		r.net.cutStreams()
		p.cut()
	case roll < 12 && p.response == nil:
		r.duplicate(p)
	case roll < 30 && p.response == nil:
		r.delay(p)
		fallthrough
	default:
		r.deliver(p)
	}
}

// act is the user's, in the browser or in the host's own web app.
func (r *moveRun) act(s *side) {
	switch roll := r.random.IntN(20); {
	case roll < 8:
		to := api.PlaceHost
		if r.host.holdsUnsealed(r.thread) != (roll == 0) {
			to = api.PlaceBrowser
		}
		r.move(to, r.random.IntN(4) == 0)
	case roll < 9:
		launch(r, r.browser, api.ThreadsCancelMove, api.ThreadRef{Thread: r.thread}, func(api.Empty, error) {})
	case roll < 10:
		launch(r, r.browser, api.ThreadsList, api.Empty{}, func(api.ThreadList, error) {})
	case roll < 11 && len(r.sends) > 0:
		r.post(s, r.sends[r.random.IntN(len(r.sends))/2*2]) // It has a request id.
	case roll < 14:
		r.send(s, []string{"say", "spawn"}[r.random.IntN(2)])
	case roll < 15:
		r.save(r.host, "a")
	default:
		r.save(r.browser, []string{"a", "b"}[r.random.IntN(2)])
	}
}

func (r *moveRun) strike(s *side) {
	faults := []crashdisk.Fault{"", "", crashdisk.Crash, crashdisk.Crash, crashdisk.Crash, crashdisk.FailedFlush, crashdisk.FailedFlush, crashdisk.Full, crashdisk.Frozen}
	fault := faults[r.random.IntN(len(faults))]
	if r.noteFault(); fault == "" {
		r.kill(s, r.loss())
		return
	}
	pass := r.random.IntN(150)
	r.log("the %s's disk is to have a fault in %d operations: %s", s.name, pass, fault)
	r.count("faults of a disk")
	s.disk.Plan(fault, pass)
}
