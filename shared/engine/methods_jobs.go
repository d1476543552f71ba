package engine

import (
	"context"
	"math"

	"bobbin/shared/api"
)

func init() {
	handle(api.JobsList, (*Engine).listJobs)
	handle(api.JobsStop, (*Engine).stopJob)
	handle(api.JobsForward, (*Engine).forwardJob)
	handle(api.OutputRead, (*Engine).readOutput)
}

func (e *Engine) listJobs(_ context.Context, ref api.ThreadRef) (api.JobList, error) {
	list := api.JobList{Jobs: []api.Job{}}
	err := e.withThread(ref.Thread, func(t *thread) error {
		jobs, err := t.store.Jobs()
		for _, job := range jobs {
			if cmd := t.commands[job.Source]; cmd != nil && cmd.ending == nil {
				job.Isolation, job.Forward = isolationOf(cmd.runner), cmd.forward
			}
			list.Jobs = append(list.Jobs, job.Job)
		}
		return err
	})
	return list, err
}

func (e *Engine) stopJob(ctx context.Context, ref api.JobRef) (job api.Job, err error) {
	var running *command
	look := func(t *thread) error {
		found, err := t.findJob(ref.Job)
		t.giveUpWaiting(func(cmd *command) bool { return cmd.job == ref.Job })
		job, running = found.Job, t.commands[found.Source]
		return err
	}
	if err := e.withThread(ref.Thread, look); err != nil || running == nil {
		return job, err
	}
	running.await(ctx, true)
	err = e.withThread(ref.Thread, look)
	return job, err
}

func (e *Engine) forwardJob(ctx context.Context, params api.ForwardParams) (job api.Job, err error) {
	if params.Port < 0 || params.Port > math.MaxUint16 {
		return job, api.Errorf(api.Invalid, "There is no port %d. Give one from 1 to %d, or 0 to end the forwarding.", params.Port, math.MaxUint16)
	}
	var running *command
	err = e.withThread(params.Thread, func(t *thread) error {
		found, err := t.findJob(params.Job)
		if job, running = found.Job, t.commands[found.Source]; err == nil && running == nil {
			return errJobOver
		}
		return err
	})
	if err != nil {
		return job, err
	}
	err = running.withForwarder(func(forwarder Forwarder) error {
		url, err := forwarder.Forward(ctx, params.Port)
		if err != nil {
			return err
		}
		if job.Isolation = isolationOf(running.runner); params.Port != 0 {
			job.Forward = &api.Forward{Port: params.Port, URL: url}
		}
		return e.withThread(params.Thread, func(t *thread) error {
			running.forward = job.Forward
			e.events.emit(api.Event{Thread: t.id, Type: api.EventJobs})
			return nil
		})
	})
	return job, err
}

func (e *Engine) readOutput(_ context.Context, params api.OutputParams) (read api.Output, err error) {
	err = e.withThread(params.Thread, func(t *thread) error {
		cmd := t.commands[params.Source]
		if t.terminal != nil && t.terminal.source == params.Source {
			cmd = t.terminal.command
		}
		if cmd != nil {
			read = cmd.output.read(params.Offset)
			return nil
		}
		jobs, err := t.store.Jobs()
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if job.Source == params.Source {
				read = window([]byte(job.Output), 0, params.Offset, false)
				return nil
			}
		}
		return api.Errorf(api.NotFound, "No command %.80q is running. A bash call's result holds its output.", params.Source)
	})
	return read, err
}
