package turn

import (
	"slices"

	"bobbin/shared/transcript"
)

// Task is a child thread whose report the model has yet to be given. It leaves the state in the
// revision that gives the report, so each line gets that once, whatever is rewound or repeated.
type Task struct {
	ID int64 `json:"id"`
	// Held means that the call which started it waits for it.
	Held bool `json:"held,omitempty"`
	// Stop means that it is to end without finishing.
	Stop bool `json:"stop,omitempty"`
	// Landed means that it ended on this line, which therefore has its files.
	Landed bool `json:"landed,omitempty"`
	// Passed means that its report goes with the next model request, but is no reason for one.
	Passed bool `json:"passed,omitempty"`
}

// Wants reports whether the line still wants a task's work.
func (s State) Wants(id int64) bool {
	return slices.ContainsFunc(s.Tasks, func(task Task) bool { return task.ID == id && !task.Stop })
}

// WithTasks is the state with a change made to each of its tasks.
func (s State) WithTasks(change func(*Task)) State {
	s.Tasks = slices.Clone(s.Tasks)
	for i := range s.Tasks {
		change(&s.Tasks[i])
	}
	return s
}

// TaskAnswered is the result of a call of the task tool. The tasks that the call held go on without it.
type TaskAnswered struct {
	Reported
	// About holds the tasks that the result names, and Told those whose reports it gives.
	About, Told []int64
}

func (a TaskAnswered) apply(d *decision) error {
	d.State = d.State.WithTasks(func(task *Task) { task.Held = false })
	d.State.Tasks = slices.DeleteFunc(d.State.Tasks, func(task Task) bool { return slices.Contains(a.Told, task.ID) })
	d.about = a.About
	return a.Reported.apply(d)
}

// Woken starts a turn of an idle thread, for a report that has come.
type Woken struct{}

func (Woken) apply(d *decision) error {
	d.abandonCalls("") // A rewind into a saved script's run leaves the thread idle with that call open.
	d.resume()
	return nil
}

// Landing is the state once a task has ended on this line.
func (s State) Landing(id int64) State {
	s.Deliveries++
	return s.WithTasks(func(task *Task) { task.Landed = task.Landed || task.ID == id })
}

// dropHeldTasks ends the tasks of a call that gets its result from elsewhere, such as a Stop.
func (d *decision) dropHeldTasks() {
	d.State = d.State.WithTasks(func(task *Task) {
		if task.Held {
			task.Held, task.Stop, d.about = false, true, append(d.about, task.ID)
		}
	})
}

func (d *decision) hasReports() bool {
	return slices.ContainsFunc(d.State.Tasks, func(task Task) bool { return d.Reports[task.ID] != "" && !task.Passed })
}

// tellReports gives each report a message of its own. Like a note, it waits until just before a request.
func (d *decision) tellReports() {
	if d.State.Draft != nil {
		return
	}
	var untold []Task
	for _, task := range d.State.Tasks {
		report := d.Reports[task.ID]
		if report == "" {
			untold = append(untold, task)
			continue
		}
		id := d.add(transcript.Message{Role: transcript.RoleNote, Blocks: transcript.TextBlocks(report), Tasks: []int64{task.ID}})
		if d.State.First == 0 {
			d.State.First = id
		}
	}
	d.State.Tasks = untold
}
