package enginetest

import (
	"fmt"

	"bobbin/shared/api"
)

var jobChecks = []func(*trial){jobIsMergedAndTheHeadWins, jobCanBeStopped, rewindEndsTheJobsThatItCutsOff, jobsAreLimited, tasksJobEndsWithIt}

func jobIsMergedAndTheHeadWins(t *trial) {
	s := t.shell()
	s.write("both", "old")
	job := s.job("mkfifo /tmp/go; echo job >both; echo job >own; echo up; read </tmp/go; echo down; exit 2")
	t.wantText(s.call("jobs", object{"do": "read", "id": job.ID}), "has been running", "up")
	t.wantText(s.call("jobs", object{"do": "wait", "id": job.ID, "timeout": 1}), "has been running")
	refuse(t, api.Conflict, api.ThreadsPrune, api.PruneParams{Thread: s.id}, "Stop its jobs")
	s.write("both", "user")
	beforeItsEnd := s.get().Head
	t.wantText(s.bash("ls; echo >/tmp/go"), "both\n")
	t.wantText(s.call("jobs", object{"do": "wait", "id": job.ID}), "error:", "Exit code 2. Changed own. Conflict: both", "up\ndown")
	s.wantTold(fmt.Sprintf(`has ended. Exit code 2. Changed own. Conflict: both also changed meanwhile, and that version stays. The command's is kept aside as %d.`+"\n", s.awaitAside().ID))
	s.wantFiles("both", "user", "own", "job\n")
	same(t, "the job's output", s.awaitOutput(job.Source, "down"), "up\ndown\n")
	same(t, "the jobs of a copy", s.throughBundle().jobs(), s.jobs())

	do(t, api.AsidesApply, api.ApplyAsideParams{AsideRef: api.AsideRef{Thread: s.id, Aside: s.awaitAside().ID}})
	s.wantFiles("both", "job\n", "own", "job\n")

	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: beforeItsEnd})
	t.wantText(s.call("jobs", object{"do": "read", "id": job.ID}), "error:", "not in the workspace")
}

func jobCanBeStopped(t *trial) {
	s := t.shell()
	byModel, byUser := s.job("echo >a; echo up; sleep 600"), s.job("echo up; sleep 600")
	result := s.call("jobs", object{"do": "stop", "id": byModel.ID})
	t.wantText(result, "It was stopped.", "kept aside")
	t.wantNoText(result, "error:")
	same(t, "the status", do(t, api.JobsStop, api.JobRef{Thread: s.id, Job: byUser.ID}).Status, api.JobStopped)
	t.wantText(s.call("jobs", object{"do": "list"}), fmt.Sprintf("Job %d", byModel.ID), fmt.Sprintf("Job %d", byUser.ID))
	t.wantText(s.call("jobs", object{"do": "read", "id": 999}), "error:", "no job 999")
	s.wantFiles()
}

func rewindEndsTheJobsThatItCutsOff(t *trial) {
	s := t.shell()
	s.job("echo up; sleep 600")
	between := s.get().Head
	s.job("echo >a; echo up; sleep 600")
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: between})
	t.eventually("the later job to end", func() bool { return s.jobs()[0].Status == api.JobStopped })
	same(t, "the earlier job", s.jobs()[1].Status, api.JobRunning)
	same(t, "the head", s.get().Head, between)
	same(t, "what is kept aside", do(t, api.AsidesList, s.ref()).Asides, []api.Aside{})
	do(t, api.ThreadsDelete, s.ref())
}

func jobsAreLimited(t *trial) {
	s := t.shell()
	var reply Reply
	for range api.MaxJobsRunning + 1 {
		reply = reply.And("bash", object{"command": "exec sleep 600", "background": true})
	}
	s.model.SetScript(Sequence(reply, Say("Done.")))
	s.ask("Go.")
	t.wantText(s.lastResult(), "error:", "16 jobs are running")
	same(t, "the number of jobs", len(s.jobs()), api.MaxJobsRunning)
	do(t, api.ThreadsDelete, s.ref())
}

func tasksJobEndsWithIt(t *trial) {
	s := t.family(scripts{
		"Go.": {startTasks("A"), Say("Done.")},
		"A":   {Call("bash", object{"command": "exec sleep 600", "background": true}).And("bash", object{"command": "cat given >made"}), Say("From A.")},
	})
	s.write("given", "text")
	s.ask("Go.")
	s.wantHeardOnce("From A.")
	s.wantFiles("given", "text", "made", "text")
	same(t, "its job, and the parent's", []any{s.task("A").jobs()[0].Status, len(s.jobs())}, []any{api.JobStopped, 0})
}

func jobIsLostAfterAKill(t *trial) (subject, func(*trial, subject)) {
	s := t.shell()
	s.job("echo >a; echo up; sleep 600")
	return s, func(t *trial, s subject) {
		same(t, "the job", s.jobs()[0].Status, api.JobLost)
		same(t, "the thread", s.get().Status, api.StatusIdle)
		t.wantText(s.bash("ls"), "no output")
		s.wantTold("died when Bobbin was shut down")
	}
}
