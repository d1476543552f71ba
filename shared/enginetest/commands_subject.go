package enginetest

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// shell is a thread whose model makes the calls that a check gives it.
func (t *trial) shell() subject {
	t.Helper()
	return t.thread()
}

// begin has the model make a call, and then end its turn.
func (s subject) begin(tool string, arguments object) {
	s.t.Helper()
	s.model.SetScript(Sequence(Call(tool, arguments), Say("Done.")))
	s.send("Go.")
}

// call plays a turn of one call, and returns its result.
func (s subject) call(tool string, arguments object) string {
	s.t.Helper()
	s.begin(tool, arguments)
	s.settle(api.StatusIdle)
	return s.lastResult()
}

func (s subject) lastResult() string {
	s.t.Helper()
	for _, message := range slices.Backward(s.messages()) {
		if message.Role == transcript.RoleTool {
			return message.Blocks[0].Text
		}
	}
	return ""
}

func (s subject) bash(command string) string {
	s.t.Helper()
	return s.call("bash", object{"command": command})
}

// job starts a command in the background, and waits for it to print "up".
func (s subject) job(command string) api.Job {
	s.t.Helper()
	result := s.call("bash", object{"command": command, "background": true})
	job := s.jobs()[0]
	s.t.wantText(result, fmt.Sprintf("Started job %d.", job.ID))
	s.awaitOutput(job.Source, "up")
	return job
}

func (s subject) jobs() []api.Job {
	s.t.Helper()
	return do(s.t, api.JobsList, s.ref()).Jobs
}

// running starts a command, and waits for it to print "up".
func (s subject) running(command string) {
	s.t.Helper()
	s.begin("bash", object{"command": command})
	attempt := s.awaitActivity("the command", func(activity api.Activity) bool { return activity.Kind == api.ActivityTool }).Attempt
	s.awaitOutput(attempt, "up")
}

func (s subject) awaitOutput(source, text string) (output string) {
	s.t.Helper()
	defer func() {
		if s.t.Failed() {
			s.t.Logf("the output is %q", output)
		}
	}()
	s.t.eventually(fmt.Sprintf("the output %q", text), func() bool {
		// A call is announced just before its command is there.
		read, _ := api.OutputRead.Call(s.t.Context(), s.t, api.OutputParams{Thread: s.id, Source: source})
		output = string(read.Data)
		return strings.Contains(output, text)
	})
	return output
}

func (s subject) awaitAside() api.Aside {
	s.t.Helper()
	var asides []api.Aside
	s.t.eventually("changes to be kept aside", func() bool {
		asides = do(s.t, api.AsidesList, s.ref()).Asides
		return len(asides) > 0
	})
	return asides[0]
}

// wantTold checks what the model was sent in its last request.
func (s subject) wantTold(parts ...string) {
	s.t.Helper()
	s.t.wantText(s.lastRequest().allText(), parts...)
}

// wantEntries checks the workspace's names, marked as ls -F marks them.
func (s subject) wantEntries(want ...string) {
	s.t.Helper()
	var got []string
	for _, file := range do(s.t, api.FilesList, api.FilesParams{Thread: s.id}).Files {
		mark := map[api.FileKind]string{api.FileLink: "@", api.FileFolder: "/"}[file.Kind]
		if file.Executable {
			mark = "*"
		}
		got = append(got, file.Path+mark)
	}
	same(s.t, "the entries", got, want)
}

func (s subject) wantFile(path, content string) {
	s.t.Helper()
	same(s.t, path, string(do(s.t, api.FilesRead, api.ReadParams{Thread: s.id, Path: path}).Data), content)
}
