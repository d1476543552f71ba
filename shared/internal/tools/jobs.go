package tools

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// Jobs looks after the commands that bash has started in the background.
var Jobs = Tool{
	Spec: transcript.ToolSpec{
		Name:        "jobs",
		Description: "List background jobs, or read, wait for or stop one. apply makes the changes that were kept aside under an id.",
		Schema: `{"type":"object","properties":{"do":{"type":"string","enum":["list","read","wait","stop","apply"]},"id":{"type":"integer"},` +
			`"timeout":{"type":"integer","description":"Seconds to wait"}},"required":["do"]}`,
	},
	NeedsRunner: true,
}

// JobsCall is the arguments of jobs.
type JobsCall struct {
	Do      string `json:"do"`
	ID      int64  `json:"id,omitempty"`
	Timeout int    `json:"timeout,omitempty"`
}

// ParseJobs reads a call's arguments. Its error is for the model.
func ParseJobs(arguments string) (call JobsCall, err error) {
	if err := strictjson.Decode([]byte(arguments), &call); err != nil {
		return call, badArguments(err)
	}
	switch call.Do {
	case "list":
	case "read", "wait", "stop", "apply":
		if call.ID == 0 {
			return call, api.Errorf(api.Invalid, "%s needs an id", call.Do)
		}
	default:
		return call, api.Errorf(api.Invalid, "do must be list, read, wait, stop or apply")
	}
	return call, checkSeconds(call.Timeout)
}

// Patience is how long a wait lasts.
func (c JobsCall) Patience() time.Duration {
	return time.Duration(cmp.Or(c.Timeout, usualSeconds)) * time.Second
}

// JobName is a job's id and the start of its command.
func JobName(id int64, command string) string {
	return fmt.Sprintf("Job %d (%.60q)", id, command)
}

// DescribeJob is one line on a job.
func DescribeJob(job api.Job, now int64) string {
	if job.Status == api.JobRunning {
		return fmt.Sprintf("%s has been running for %s.", JobName(job.ID, job.Command), counted((now-job.Started)/1000, "second"))
	}
	return fmt.Sprintf("%s has ended. %s", JobName(job.ID, job.Command), job.Account)
}

// JobOutcome is a success while a job runs, and when it has exited with the code 0.
func JobOutcome(job api.Job) transcript.Outcome {
	if job.Status == api.JobRunning || (job.ExitCode != nil && *job.ExitCode == 0) {
		return transcript.OutcomeOK
	}
	return transcript.OutcomeError
}

// OutputSoFar is the end of a running command's output, within a budget.
func OutputSoFar(output []byte, budget int) string {
	room := max(shownOf(budget)-2*noteBytes, noteBytes)
	if len(output) <= room {
		return OutputText(output)
	}
	return fmt.Sprintf("[%d earlier bytes are left out.]\n%s", len(output)-room, strings.TrimLeft(OutputText(output[len(output)-room:]), "\uFFFD"))
}
