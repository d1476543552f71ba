package tools

import (
	"fmt"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// Ending is how a command ended.
type Ending struct {
	Status api.JobStatus
	port.Exit
	// Limit is the time that a command which timed out had, and Failure why one failed.
	Limit   time.Duration
	Failure error
	// Unstarted means that no runner took it on.
	Unstarted bool
}

// Outcome is a success only for the exit code 0.
func (e Ending) Outcome() transcript.Outcome {
	switch {
	case e.Status == api.JobStopped:
		return transcript.OutcomeStopped
	case e.Status == api.JobExited && e.Code == 0:
		return transcript.OutcomeOK
	}
	return transcript.OutcomeError
}

// String is a sentence.
func (e Ending) String() string {
	switch e.Status {
	case api.JobStopped:
		return "It was stopped."
	case api.JobTimedOut:
		return fmt.Sprintf("It was ended after its %s. Give it a longer timeout, or run it in the background.", counted(int(e.Limit.Seconds()), "second"))
	case api.JobLost:
		return "The connection to the host was cut."
	case api.JobFailed:
		if e.Unstarted {
			return fmt.Sprintf("It did not start, because %s.", strings.TrimSuffix(e.Failure.Error(), "."))
		}
		return fmt.Sprintf("It was ended, because %s.", strings.TrimSuffix(e.Failure.Error(), "."))
	default:
		if e.LeftRunning {
			return fmt.Sprintf("Exit code %d. What it left running was ended; a job runs for as long as its own command does.", e.Code)
		}
		return fmt.Sprintf("Exit code %d.", e.Code)
	}
}

// Saved is what became of a command's changes. Its lists hold paths.
type Saved struct {
	Made []string
	// Kept were not made, and are kept aside under the id Aside: because of a Conflict, or as the command did not exit.
	Kept     []string
	Aside    int64
	Conflict bool
	// Cut did not fit, Dropped were refused, and Outward are links that lead out of the workspace.
	Cut, Dropped, Outward []string
	Refusals              []string
	// Failure is why nothing could be saved.
	Failure error
}

// Lost reports whether any of the changes is neither made nor kept aside.
func (s Saved) Lost() bool { return s.Failure != nil || len(s.Cut)+len(s.Dropped) > 0 }

// String is some sentences, or nothing.
func (s Saved) String() string {
	if len(s.Made) == 0 {
		return s.Trouble()
	}
	return Sentences(fmt.Sprintf("Changed %s.", Listed(s.Made)), s.Trouble())
}

// Trouble is String without what went well.
func (s Saved) Trouble() string {
	var parts []string
	for _, refusal := range s.Refusals {
		parts = append(parts, fmt.Sprintf("Refused: %s.", strings.TrimSuffix(refusal, ".")))
	}
	if len(s.Cut) > 0 {
		parts = append(parts, fmt.Sprintf("Not saved, as not all of it fitted: %s.", Listed(s.Cut)))
	}
	if len(s.Dropped) > 0 {
		parts = append(parts, fmt.Sprintf("Not saved: %s.", Listed(s.Dropped)))
	}
	if len(s.Outward) > 0 {
		parts = append(parts, fmt.Sprintf("Only a command can follow a link that leads outside the workspace: %s.", Listed(s.Outward)))
	}
	switch {
	case s.Failure != nil:
		parts = append(parts, fmt.Sprintf("None of its changes could be saved: %s.", strings.TrimSuffix(s.Failure.Error(), ".")))
	case s.Conflict:
		parts = append(parts, fmt.Sprintf("Conflict: %s also changed meanwhile, and that version stays. The command's is kept aside as %d.", Listed(s.Kept), s.Aside))
	case s.Aside != 0:
		parts = append(parts, fmt.Sprintf("Its changes to %s were not made, but are kept aside as %d.", Listed(s.Kept), s.Aside))
	}
	return Sentences(parts...)
}

// Listed names the first few paths.
func Listed(paths []string) string {
	const most, pathBytes = 5, 80
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, transcript.Clip(path, pathBytes))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}

// Sentences joins those that are not empty.
func Sentences(parts ...string) (text string) {
	for _, part := range parts {
		text = strings.TrimSpace(text + " " + part)
	}
	return text
}
