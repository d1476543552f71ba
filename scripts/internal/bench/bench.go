// Package bench measures the engine against its targets, natively and in a browser.
// It sees only API v1 and the ports; docs/performance.md describes each measure,
// and docs/page-speed.md the comparison of the page tools with their peers.
// The stage that measures the panel also takes the README's screenshots.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bobbin/internal/build"
)

type scenario struct {
	name    string
	measure func(*driver) []figure
	hosts   []string
}

var scenarios = []scenario{
	{"flushes", flushes, hosts},
	{"steps", steps, hosts},
	{"history", history, hosts},
	{"files", manyFiles, hosts},
	{"change", smallChange, hosts},
	{"memory", largeFile, hosts},
	{"turn", longTurn, []string{inBrowser}},
	{"start", coldStart, []string{inBrowser}},
}

// A staged benchmark runs the whole extension or the bobbin program, and so has no choice of host.
type staged struct {
	name    string
	host    string
	measure func(*stage) []figure
}

var stagedBenchmarks = []staged{
	{"panel", inBrowser, measurePanel},
	{"linux", inBrowser, measureLinux},
	{"code", inBrowser, measureCode},
	{"host", natively, measureServe},
	{"sandbox", natively, measureSandbox},
	{"moves", inBrowser, measureMoves},
}

const (
	natively  = "native"
	inBrowser = "browser"
)

var hosts = []string{natively, inBrowser}

// Plan is the scenarios to run, and the hosts to run each on.
type Plan struct {
	scenarios []scenario
	hosts     []string
	staged    []staged
	pages     bool
}

// Choose takes names of scenarios and of hosts. With none of a sort, it takes all of that sort.
func Choose(names []string) (Plan, error) {
	plan := Plan{pages: slices.Contains(names, pageBenchmark)}
	known := []string{pageBenchmark}
	for _, s := range stagedBenchmarks {
		if known = append(known, s.name); slices.Contains(names, s.name) {
			plan.staged = append(plan.staged, s)
		}
	}
	for _, s := range scenarios {
		if known = append(known, s.name); slices.Contains(names, s.name) {
			plan.scenarios = append(plan.scenarios, s)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) && !slices.Contains(hosts, name) {
			return plan, fmt.Errorf("there is no benchmark %q; the benchmarks are %s, and the hosts are %s",
				name, strings.Join(known, ", "), strings.Join(hosts, ", "))
		}
	}
	plan.hosts = slices.DeleteFunc(slices.Clone(hosts), func(name string) bool { return !slices.Contains(names, name) })
	if len(plan.hosts) == 0 {
		plan.hosts = hosts
	}
	switch {
	case len(plan.scenarios) > 0:
	case plan.pages || len(plan.staged) > 0:
		plan.hosts = nil
	default:
		plan.scenarios, plan.pages = scenarios, slices.Contains(plan.hosts, inBrowser)
		plan.staged = slices.DeleteFunc(slices.Clone(stagedBenchmarks), func(s staged) bool { return !slices.Contains(plan.hosts, s.host) })
	}
	return plan, nil
}

// NeedsBrowser reports whether Run will start one.
func (p Plan) NeedsBrowser() bool {
	return p.pages || slices.Contains(p.hosts, inBrowser) || slices.ContainsFunc(p.staged, func(s staged) bool { return s.host == inBrowser })
}

// Run prints a table of the figures. It fails if one misses its target or could not be taken.
func (p Plan) Run(ctx context.Context, checkout build.Checkout, out io.Writer) error {
	scratch, err := os.MkdirTemp("", "bobbin-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	open := func(folder string) (host, error) { return newNativeHost(scratch, folder) }
	var results table
	var failures []error
	if p.pages {
		fmt.Fprintln(out, "Running the page tools beside their peers. This takes some minutes.")
		figures, err := comparePages(ctx, checkout, scratch, out)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", pageBenchmark, err))
		}
		results.add(inBrowser, figures)
	}
	for _, s := range p.staged {
		fmt.Fprintf(out, "Running %s. This takes some minutes.\n", s.name)
		figures, err := s.run(&stage{ctx: ctx, checkout: checkout, scratch: filepath.Join(scratch, s.name)})
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		results.add(s.host, figures)
	}
	for _, name := range p.hosts {
		if name == inBrowser {
			b, err := launchBrowser(ctx, checkout, scratch)
			if err != nil {
				failures = append(failures, err)
				break
			}
			defer b.close()
			open = b.newHost
		}
		for _, s := range p.scenarios {
			if !slices.Contains(s.hosts, name) {
				continue
			}
			began := time.Now()
			figures, err := s.run(ctx, open)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			} else if err != nil {
				failures = append(failures, fmt.Errorf("%s, %s: %w", s.name, name, err))
			}
			results.add(name, figures)
			fmt.Fprintf(out, "Ran %s, %s, in %.0f s.\n", s.name, name, time.Since(began).Seconds())
		}
	}
	return errors.Join(append(failures, results.print(out))...)
}

// run measures on an engine of its own, with empty storage.
func (s scenario) run(ctx context.Context, open func(folder string) (host, error)) (figures []figure, err error) {
	h, err := open(s.name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, h.stop(ctx)) }()
	defer recoverAbort(&err)
	return s.measure(newDriver(ctx, h)), nil
}

func (s staged) run(on *stage) (figures []figure, err error) {
	defer on.close()
	defer recoverAbort(&err)
	return s.measure(on), nil
}

// recoverAbort, when deferred, turns an abort into an error.
func recoverAbort(err *error) {
	cause := recover()
	if aborted, ok := cause.(abort); ok {
		*err = aborted.error
	} else if cause != nil {
		panic(cause)
	}
}
