package engine

import (
	"cmp"
	"context"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// startJobsCall answers from the store, unless the call has to wait for a job.
func (c *change) startJobsCall(intent store.Intent, call transcript.Call, files *tools.Files) error {
	args, err := tools.ParseJobs(call.Arguments)
	if err != nil {
		return c.refuseCall(files, call, err)
	}
	var report transcript.Report
	switch args.Do {
	case "list":
		report, err = c.listJobs()
	case "apply":
		var made []string
		files.Tree, made, err = c.takeAside(args.ID, false)
		report = transcript.Reportf(transcript.OutcomeOK, "Changed %s.", cmp.Or(tools.Listed(made), "nothing"))
	default:
		var job store.Job
		if job, err = c.thread.findJob(args.ID); err == nil && job.Status == api.JobRunning && args.Do != "read" {
			return c.reserve(intent, c.thread.awaitJob(job, args, files.Budget))
		}
		report = c.thread.jobReport(job, args, files.Budget)
	}
	switch api.KindOf(err) {
	case "":
		return c.adoptReport(files, call, turn.Reported{Report: report})
	case api.NotFound, api.Conflict, api.Limit, api.Invalid:
		return c.refuseCall(files, call, err)
	default:
		return err
	}
}

func (c *change) listJobs() (transcript.Report, error) {
	jobs, err := c.Jobs()
	lines := make([]string, len(jobs))
	for i, job := range jobs {
		if err == nil {
			job, err = c.thread.asOfHead(job)
		}
		lines[i] = tools.DescribeJob(job.Job, c.Now)
	}
	return transcript.Report{Outcome: transcript.OutcomeOK, Text: cmp.Or(strings.Join(lines, "\n"), "There are no jobs.")}, err
}

func (t *thread) jobReport(job store.Job, args tools.JobsCall, budget int) transcript.Report {
	if cmd := t.commands[job.Source]; cmd != nil && job.Status == api.JobRunning {
		job.Output = tools.OutputSoFar(cmd.output.all(), budget)
	}
	outcome := tools.JobOutcome(job.Job)
	if args.Do == "stop" && job.Status != api.JobRunning {
		outcome = transcript.OutcomeOK
	}
	return tools.CommandReport(outcome, tools.DescribeJob(job.Job, t.engine.now()), job.Output)
}

// awaitJob waits for a job's end, after stopping the job if that is what the call asks.
func (t *thread) awaitJob(job store.Job, args tools.JobsCall, budget int) effect {
	return func(ctx context.Context, _ *flight) store.Receipt {
		patience, giveUp := port.WithTimeout(ctx, t.engine.ports.Clock, args.Patience())
		defer giveUp()
		t.mu.Lock()
		cmd := t.commands[job.Source]
		if t.mu.Unlock(); cmd != nil {
			cmd.await(patience, args.Do == "stop")
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		// Looking at a job changes nothing, so a look that was cut short can be taken again.
		if ctx.Err() != nil {
			return store.Receipt{Outcome: transcript.OutcomeUnsent}
		}
		job, err := t.findJob(job.ID)
		report := t.jobReport(job, args, budget)
		if err != nil {
			report = transcript.Report{Outcome: transcript.OutcomeError, Text: err.Error()}
		}
		return store.Receipt{Outcome: report.Outcome, Report: &report}
	}
}

// await returns once the command's end is stored, or ctx is done.
func (c *command) await(ctx context.Context, stop bool) {
	if stop {
		c.cancel(nil)
	}
	select {
	case <-c.done:
	case <-ctx.Done():
	}
}
