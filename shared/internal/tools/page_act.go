package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

const (
	maxPageSteps = 20
	// stepNumberBytes is enough for the numbers that lead a step's account and its changes.
	stepNumberBytes = 24
	// tallyBytes is enough for the line that says which steps were done.
	tallyBytes = 100
)

var pageAct = Tool{
	Spec: transcript.ToolSpec{
		Name: "page_act",
		Description: "Act in a page, by refs from its outline. Steps run in order and stop at the first that fails. Returns what changed: + new, ~ changed, - gone.\n" +
			"click, hover: ref, or x and y of a screenshot; button?, count?\n" +
			"type: ref, text (replaces the value; dates as 2026-03-31) or secret (a saved password's name), submit? (then Enter)\n" +
			"select: ref, option\ncheck: ref, checked\npress: key (Enter, Control+a), ref?\nscroll: to, ref?\ndrag: ref, toRef\n" +
			"upload: ref, paths (workspace files)\ndownload: ref or url, path? (saves into the workspace)\n" +
			"dialog: accept, text?\nwait: text, or gone (text that is to go away)",
		Schema: `{"type":"object","properties":{` + tabSchema + `,"steps":{"type":"array","items":{"type":"object","properties":{` +
			`"do":{"type":"string","enum":["click","hover","type","select","check","press","scroll","drag","upload","download","dialog","wait"]},` +
			stepFieldsSchema + `,"x":{"type":"number"},"y":{"type":"number"},"button":{"type":"string","enum":["left","right","middle"]},` +
			`"count":{"type":"integer"},"toRef":{"type":"string"}},"required":["do"]}}},"required":["steps"]}`,
	},
	Outside:  actOnPage,
	Stepwise: true,
}

// stepFieldsSchema has the fields that the compact tool has too.
const stepFieldsSchema = `"ref":{"type":"string"},"text":{"type":"string"},"secret":{"type":"string"},"submit":{"type":"boolean"},` +
	`"option":{"type":"string"},"checked":{"type":"boolean"},"key":{"type":"string"},` +
	`"to":{"type":"string","enum":["down","up","end","start","left","right"]},"paths":{"type":"array","items":{"type":"string"}},` +
	`"url":{"type":"string"},"path":{"type":"string"},"accept":{"type":"boolean"},"gone":{"type":"string"}`

type pageActArgs struct {
	Tab   int64             `json:"tab,omitempty"`
	Steps []json.RawMessage `json:"steps"`
}

// pageStepCall is what the executor gets for each step.
type pageStepCall struct {
	Tab  int64    `json:"tab,omitempty"`
	Step pageStep `json:"step"`
	Room pageRoom `json:"room"`
	// Continues makes the step share its time limit with the one before.
	Continues bool `json:"continues,omitempty"`
}

func actOnPage(app App, arguments string) transcript.Report {
	var args pageActArgs
	if err := strictjson.Decode([]byte(arguments), &args); err != nil {
		return badPageCall(err)
	}
	steps, err := args.parseSteps(app)
	if err != nil {
		return badPageCall(err)
	}
	room := roomFor(app, defaultPageChars).less(tallyBytes + len(steps)*stepNumberBytes)
	var reports []transcript.Report
	for index, step := range steps {
		// What a step leaves unused goes to the later ones, and the last most often loads a page.
		share := pageRoom{Chars: room.Chars / (len(steps) - index), Bytes: room.Bytes / (len(steps) - index)}
		report := app.Step(strconv.Itoa(index), "page_act", pageStepCall{Tab: args.Tab, Step: step, Room: share.less(savedNoteBytes(step)), Continues: index > 0})
		reports = append(reports, report)
		if report.Outcome != transcript.OutcomeOK {
			break
		}
		room = room.less(len(report.Text))
	}
	return joinSteps(reports, len(steps))
}

func (args pageActArgs) parseSteps(app App) ([]pageStep, error) {
	if len(args.Steps) == 0 || len(args.Steps) > maxPageSteps {
		return nil, api.Errorf(api.Invalid, "give from 1 to %d steps, not %d", maxPageSteps, len(args.Steps))
	}
	steps := make([]pageStep, len(args.Steps))
	for index, raw := range args.Steps {
		var err error
		if steps[index], err = parseStep(app, raw); err != nil {
			return nil, api.Errorf(api.Invalid, "step %d: %w", index+1, err)
		}
	}
	return steps, checkTab(args.Tab)
}

func parseStep(app App, raw json.RawMessage) (pageStep, error) {
	var head struct {
		Do string `json:"do"`
	}
	kinds := strings.Join(slices.Sorted(maps.Keys(pageStepKinds)), ", ")
	if json.Unmarshal(raw, &head) != nil || head.Do == "" {
		return nil, api.Errorf(api.Invalid, `it must be an object whose "do" is one of %s`, kinds)
	}
	if pageStepKinds[head.Do] == nil {
		return nil, api.Errorf(api.Invalid, "there is no %.40q step; the only ones are %s", head.Do, kinds)
	}
	step := pageStepKinds[head.Do]()
	if err := strictjson.Decode(raw, step); err != nil {
		return nil, err
	}
	return step, step.clean(app)
}

// savedNoteBytes is the room for the sentence that names a step's file.
func savedNoteBytes(step pageStep) int {
	switch step.(type) {
	case *downloadStep, *dialogStep: // A download may have stopped at the dialog.
		return keptNoteBytes
	}
	return 0
}

// joinSteps makes one report of the steps that ran. The last one's outcome and question are the call's.
func joinSteps(reports []transcript.Report, planned int) transcript.Report {
	joined := reports[len(reports)-1]
	if planned == 1 {
		return markPageText(joined)
	}
	accounts := []string{tally(joined.Outcome, len(reports), planned)}
	var changes []string
	for index, report := range reports {
		account, changed := splitPageText(report.Text)
		if account != "" {
			accounts = append(accounts, fmt.Sprintf("%d. %s", index+1, account))
		}
		if changed != "" {
			changes = append(changes, fmt.Sprintf("After step %d:\n%s", index+1, changed))
		}
		if report.Page != nil {
			joined.Page = report.Page
		}
	}
	joined.Text = withPageText(strings.Join(accounts, "\n"), strings.Join(changes, "\n"))
	return joined
}

func tally(last transcript.Outcome, ran, planned int) string {
	fate := "was not done"
	switch last {
	case transcript.OutcomeOK:
		return fmt.Sprintf("All %d steps were done.", planned)
	case transcript.OutcomeError:
		fate = "failed"
	case transcript.OutcomeUnknown, transcript.OutcomeStopped:
		fate = "may or may not have been done"
	default:
	}
	text := fmt.Sprintf("Step %d of %d %s.", ran, planned, fate)
	if ran > 1 {
		text += fmt.Sprintf(" %s done.", stepsWere(1, ran-1))
	}
	if ran < planned {
		text += fmt.Sprintf(" %s not run.", stepsWere(ran+1, planned))
	}
	return text
}

func stepsWere(first, last int) string {
	if first == last {
		return fmt.Sprintf("Step %d was", first)
	}
	return fmt.Sprintf("Steps %d-%d were", first, last)
}
