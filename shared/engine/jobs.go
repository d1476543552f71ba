package engine

import (
	"cmp"
	"fmt"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// jobLaunch is a job that a transaction has reserved.
type jobLaunch struct {
	ticket *store.Ticket
	runner Runner
	args   tools.BashCall
	root   string
}

// startJob reserves a job in the same flush as the result of the call that starts it.
func (c *change) startJob(intent store.Intent, call transcript.Call, files *tools.Files, launch jobLaunch) error {
	jobs, err := c.Jobs()
	if err != nil {
		return err
	}
	if running := slices.DeleteFunc(jobs, func(job store.Job) bool { return job.Status != api.JobRunning }); len(running) >= api.MaxJobsRunning {
		return c.refuseCall(files, call, fmt.Errorf("%d jobs are running, which is the limit; wait for one, or stop it", len(running)))
	}
	started := transcript.Reportf(transcript.OutcomeOK, "Started job %d. Its changes to files are saved when it exits.", c.NextAttempt().ID)
	if err := c.adoptReport(files, call, turn.Reported{Report: started}); err != nil {
		return err
	}
	launch.root = c.At.Workspace
	launch.ticket, err = c.ReserveJob(intent, store.JobStart{Command: transcript.Clip(launch.args.Command, api.MaxNameBytes), Revision: c.At.Head})
	c.jobs = append(c.jobs, launch)
	c.events = append(c.events, api.Event{Type: api.EventJobs})
	return err
}

func (t *thread) launchJob(launch jobLaunch) {
	attempt := launch.ticket.Attempt()
	cmd := t.newCommand(t.engine.ctx, launch.runner, attempt.Name, launch.args.Command, attempt.Job.Revision, launch.root)
	cmd.job = attempt.ID
	t.engine.busy.Go(func() {
		receipt := store.Receipt{Outcome: transcript.OutcomeUnknown}
		_ = survive(func() error {
			receipt = t.execute(cmd, launch.ticket, launch.args.Limit())
			return nil
		})
		t.mu.Lock()
		defer t.unlock()
		if !t.gone {
			t.hold(attempt, receipt)
			_ = t.change(nil) // A failure is published as the thread's problem, and the receipt stays held.
		}
	})
}

// settleJob stores a job's receipt. Unless a rewind has cut the job off, its changes are saved and the model is told.
// cmd is nil if the job did not come to an end under this engine.
func (c *change) settleJob(attempt store.Attempt, receipt store.Receipt, cmd *command) error {
	c.events = append(c.events, api.Event{Type: api.EventJobs})
	onLine, err := c.OnLine(attempt.Job.Revision)
	if err != nil {
		return err
	}
	files := &tools.Files{Tree: c.Files(), Budget: tools.ShownOutputBytes}
	switch {
	case cmd == nil:
		receipt.Ending = cmp.Or(receipt.Ending, store.EndingOf(receipt.Outcome))
	case onLine:
		if receipt.Ending, err = c.saveJob(cmd, files); err != nil {
			return err
		}
	default:
		receipt.Ending = &store.JobEnding{
			Status: api.JobStopped, Account: "A rewind cut it off, and it changed no file.", Output: tools.OutputSoFar(cmd.output.all(), files.Budget),
		}
	}
	if !onLine {
		return c.Settle(attempt.ID, receipt, 0)
	}
	note := tools.DescribeJob(api.Job{ID: attempt.ID, Command: attempt.Job.Command, Account: receipt.Ending.Account}, c.Now)
	changed := files.Tree.Root() != c.At.Workspace
	if err := c.apply(turn.Deliver(c.At.Head, c.At.State.Noting(note), files.Tree.Root())); err != nil {
		return err
	}
	if !changed {
		return c.Settle(attempt.ID, receipt, 0)
	}
	return c.Settle(attempt.ID, receipt, c.At.Head)
}

func (c *change) saveJob(cmd *command, files *tools.Files) (*store.JobEnding, error) {
	exited := cmd.ending.Status == api.JobExited
	saved, err := c.saveChanges(cmd, exited)
	if err != nil {
		return nil, err
	}
	ending := &store.JobEnding{Status: cmd.ending.Status, Account: tools.Sentences(cmd.ending.String(), saved.String())}
	switch {
	case exited && saved.Lost():
		ending.Status = api.JobFailed
	case exited:
		ending.ExitCode = &cmd.ending.Code
	}
	files.Tree = saved.next
	ending.Output, err = tools.FitOutput(files, ending.Account, cmd.output.all())
	return ending, err
}

// endJobsOffLine ends the jobs that a rewind has cut off.
func (t *thread) endJobsOffLine() {
	for _, cmd := range t.commands {
		if onLine, _ := t.store.OnLine(cmd.revision); cmd.job != 0 && !onLine {
			cmd.cancel(nil)
		}
	}
}

func (t *thread) findJob(id int64) (store.Job, error) {
	jobs, err := t.store.Jobs()
	if err != nil {
		return store.Job{}, err
	}
	if at := slices.IndexFunc(jobs, func(job store.Job) bool { return job.ID == id }); at >= 0 {
		return t.asOfHead(jobs[at])
	}
	return store.Job{}, api.Errorf(api.NotFound, "There is no job %d. List the jobs to see their ids.", id)
}

// asOfHead takes a job's success away once a rewind or a fork has taken its changes.
func (t *thread) asOfHead(job store.Job) (store.Job, error) {
	if job.Delivered == 0 {
		return job, nil
	}
	onLine, err := t.store.OnLine(job.Delivered)
	if !onLine {
		job.ExitCode, job.Account = nil, "Its changes are not in the workspace, as the thread was rewound to before its end."
	}
	return job, err
}
