package store

import (
	"cmp"

	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// JobStart makes an attempt a job: a command that outlives the call that started it.
type JobStart struct {
	Command string `json:"command"`
	// Revision holds that call's result. A rewind to a line without it cuts the job off.
	Revision int64 `json:"revision"`
	// Task makes it a child thread in place of a command. Command is then its title, and Revision the one that it began from.
	Task bool `json:"task,omitempty"`
}

// JobEnding is a job's receipt. One that died with the engine, or never began, has none.
type JobEnding struct {
	Status   api.JobStatus `json:"status"`
	ExitCode *int          `json:"exitCode,omitempty"`
	Account  string        `json:"account"`
	Output   string        `json:"output,omitempty"`
}

// Job is a job with the output that its receipt holds.
type Job struct {
	api.Job
	Output string
	// Delivered is the revision that took in its changes, if it made any.
	Delivered int64
}

// ReserveJob records the attempt of a job that a call has started.
func (tx *Tx) ReserveJob(call Intent, start JobStart) (*Ticket, error) {
	return tx.reserve(Attempt{Intent: call.ID, Job: &start})
}

// Jobs lists the jobs that run, and the newest others up to the limit, newest first.
func (t *Thread) Jobs() (jobs []Job, err error) {
	at, err := t.Position()
	if err != nil {
		return nil, err
	}
	ended := 0
	err = t.db.Query(`SELECT id, name, job, attempts.time, outcome, receipts.time, adopted, body
		FROM attempts LEFT JOIN receipts ON attempt = id WHERE job IS NOT NULL AND job ->> 'task' IS NULL ORDER BY id DESC`, nil, func(row sqlitedb.Row) error {
		var job Job
		var start JobStart
		var outcome string
		var receipt Receipt
		if err := row.Scan(&job.ID, &job.Source, asJSON(&start), &job.Started, &outcome, &job.Ended, &job.Delivered, asJSON(&receipt)); err != nil {
			return err
		}
		if outcome != "" {
			ended++
		}
		if outcome == "" || ended <= api.MaxJobsKept {
			ending := cmp.Or(receipt.Ending, EndingOf(transcript.Outcome(outcome)))
			job.Command, job.Status, job.ExitCode, job.Account, job.Output = start.Command, ending.Status, ending.ExitCode, ending.Account, ending.Output
			jobs = append(jobs, job)
		} else if job.ID <= at.SettledAttempts {
			return sqlitedb.ErrStop
		}
		return nil
	})
	return jobs, err
}

// EndingOf stands in for the ending of a job whose receipt has only an outcome, or that has no receipt.
func EndingOf(outcome transcript.Outcome) *JobEnding {
	switch outcome {
	case "":
		return &JobEnding{Status: api.JobRunning}
	case transcript.OutcomeUnsent:
		return &JobEnding{Status: api.JobFailed, Account: "It never started."}
	default:
		return &JobEnding{Status: api.JobLost, Account: "It died when Bobbin was shut down. Its output is gone, and it changed no file."}
	}
}

// OnLine reports whether a revision is the head, or leads to it.
func (t *Thread) OnLine(revision int64) (bool, error) {
	at, err := t.Position()
	id := at.Head
	for found := true; id > revision && found && err == nil; {
		found, err = t.db.Get("SELECT parent FROM revisions WHERE id = ?", []any{id}, &id)
	}
	return id == revision, err
}
