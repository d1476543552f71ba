// Package api is API v1: the method table, its types, events, errors and limits.
// The TypeScript types and docs/api.md are generated from it.
package api

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// Caller answers API calls: an engine, a host around one, or a transport to either.
type Caller interface {
	// Call runs one method. Its errors have a kind; see KindOf.
	Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
}

// Scope is the least authority that a remote caller needs for a method.
type Scope string

// The scopes.
const (
	ScopeFull Scope = "full"
	// ScopeBrowser reaches only the threads that its browser has made.
	ScopeBrowser Scope = "browser"
	// ScopeRunner reaches no thread.
	ScopeRunner Scope = "runner"
)

// Covers reports whether the scope includes another.
func (s Scope) Covers(needed Scope) bool {
	ranks := []Scope{ScopeRunner, ScopeBrowser, ScopeFull}
	return slices.Contains(ranks, needed) && slices.Index(ranks, s) >= slices.Index(ranks, needed)
}

// Spec describes one method.
type Spec struct {
	Name   string
	Doc    string
	Params reflect.Type
	Result reflect.Type
	Scope  Scope
	// Host marks a method that the host answers, so that the core never sees its params.
	Host bool
	// Slow marks a method that an ordered transport lets later requests overtake.
	Slow bool
	// Unforwarded marks a method of the browser scope that is answered here, even for a thread on the paired host.
	Unforwarded bool
}

// Method is a row of the table, with its params and result as Go types.
type Method[P, R any] struct{ Name string }

// Call runs the method on caller.
func (m Method[P, R]) Call(ctx context.Context, caller Caller, params P) (R, error) {
	var result R
	encoded, err := json.Marshal(params)
	if err != nil {
		return result, fmt.Errorf("encode params of %s: %w", m.Name, err)
	}
	answer, err := caller.Call(ctx, m.Name, encoded)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(answer, &result); err != nil {
		return result, fmt.Errorf("decode result of %s: %w", m.Name, err)
	}
	return result, nil
}

// Empty is the params or result of a method that has none.
type Empty struct{}

var table []Spec

// Methods lists the table in the order of the docs.
func Methods() []Spec { return slices.Clone(table) }

// Lookup finds a method by name.
func Lookup(name string) (Spec, bool) {
	at := slices.IndexFunc(table, func(spec Spec) bool { return spec.Name == name })
	if at < 0 {
		return Spec{}, false
	}
	return table[at], true
}

type trait func(*Spec)

func byHost(spec *Spec)     { spec.Host = true }
func slow(spec *Spec)       { spec.Slow = true }
func forBrowser(spec *Spec) { spec.Scope = ScopeBrowser }
func forRunner(spec *Spec)  { spec.Scope = ScopeRunner }

func unforwarded(spec *Spec) { spec.Unforwarded = true }

func define[P, R any](name, doc string, traits ...trait) Method[P, R] {
	addSpec(name, doc, reflect.TypeFor[P](), reflect.TypeFor[R](), traits)
	return Method[P, R]{Name: name}
}

// addSpec is apart from define, which is compiled once for each method.
//
//go:noinline
func addSpec(name, doc string, params, result reflect.Type, traits []trait) {
	spec := Spec{Name: name, Doc: doc, Params: params, Result: result, Scope: ScopeFull}
	for _, apply := range traits {
		apply(&spec)
	}
	table = append(table, spec)
}
