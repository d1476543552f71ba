package simtest

import (
	"context"
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// side is the browser or the host. It is its engine's HTTP port and Runner.
type side struct {
	name   api.Place
	run    *moveRun
	disk   *crashdisk.Disk
	engine *engine.Engine
	// unsealed is what the disk was last seen to hold, as of the operation lookedAt.
	unsealed bool
	lookedAt int
}

func (s *side) down() bool { return s.disk.Active() == crashdisk.Crash }

// holdsUnsealed reports whether a loss of power would leave a copy that is live, or may come to life by itself.
func (s *side) holdsUnsealed(thread string) bool {
	file := store.FileName(thread)
	_, missing := s.disk.Size(file)
	if now := s.disk.Flushes(file) + s.disk.Flushes(file+"-wal"); now != s.lookedAt || missing != nil {
		s.lookedAt, s.unsealed = now, false
		if opened, err := store.Open(s.disk.Flushed(file), thread); err == nil {
			at, _ := opened.Position()
			s.unsealed = !at.Info.Departure.Sealed
			_ = opened.Close()
		}
	}
	return s.unsealed
}

func (s *side) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	switch {
	case s.down():
		return engine.HTTPResponse{}, engine.ErrNotSent
	case strings.HasPrefix(request.URL, hostOrigin):
		if s.run.unstamped {
			delete(request.Header, api.StampHeader)
		}
		return s.run.net.do(ctx, request)
	}
	return s.run.model.Do(ctx, request)
}

// script holds each reply until the run lets it go. A message that asks for a job gets one, and each reply has a usage of its own.
func (r *moveRun) script(request enginetest.Request) enginetest.Reply {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(request.Messages) <= r.longestHistory && !r.faulted {
		r.broken = fmt.Errorf("the model was asked twice about %d messages", len(request.Messages))
	}
	r.requests, r.longestHistory = r.requests+1, len(request.Messages)
	reply := enginetest.Say("Done.")
	if len(request.Results()) == 0 && strings.Contains(request.Prompt(), "spawn") {
		reply = enginetest.Call("bash", map[string]any{"command": fmt.Sprint("job", r.requests), "background": true})
	}
	reply.Hold, reply.Usage = enginetest.NewGate(), &transcript.Usage{Input: int64(r.requests), Output: 1}
	r.held = append(r.held, reply.Hold)
	return reply
}

func (*side) Describe() string { return "Each command writes the file that it names." }

func (s *side) Run(ctx context.Context, command engine.Command) (engine.Exit, error) {
	r, finished := s.run, make(chan struct{})
	r.mu.Lock()
	if r.jobs[command.Line] || r.attempts[command.Attempt] {
		r.broken = fmt.Errorf("%s ran twice, or its attempt's name %s was used before", command.Line, command.Attempt)
	} else if command.Epoch < r.epoch {
		r.broken = fmt.Errorf("%s has the epoch %d, after %d", command.Line, command.Epoch, r.epoch)
	}
	r.jobs[command.Line], r.attempts[command.Attempt], r.epoch = true, true, command.Epoch
	r.held = append(r.held, opener(func() { close(finished) }))
	r.mu.Unlock()
	if _, err := command.Files.Make(command.Line, 0o644, ""); err != nil {
		return engine.Exit{}, err
	}
	select {
	case <-finished:
	case <-ctx.Done():
	}
	return engine.Exit{}, nil
}

// waiter is a model's reply or a job that waits for the run.
type waiter interface{ Open() }

type opener func()

func (o opener) Open() { o() }
