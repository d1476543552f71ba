package store

import (
	"encoding/json"
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// InnerCall makes an attempt one of a script's calls.
type InnerCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// Cut means that the arguments were shortened, and are only fit to be shown.
	Cut bool `json:"cut,omitempty"`
}

// shownBytes is how much of a call's arguments and result is kept. A script never runs again, so they are only shown.
const shownBytes = 1000

func shown(text string) string { return plaintext.Shorten(text, shownBytes) }

// shownArguments shortens the long values of an object, so that it stays JSON and keeps its short ones.
func shownArguments(arguments string) string {
	in := json.NewDecoder(strings.NewReader(arguments))
	if first, _ := in.Token(); len(arguments) <= shownBytes || first != json.Delim('{') {
		return shown(arguments)
	}
	var fields []string
	for size := 0; in.More() && size < shownBytes; size += len(fields[len(fields)-1]) {
		var value json.RawMessage
		name, err := in.Token()
		if err != nil || in.Decode(&value) != nil {
			return shown(arguments)
		}
		if text := string(value); len(text) > shownBytes {
			_ = json.Unmarshal(value, &text) // Any other value is shown as its JSON.
			value, _ = json.Marshal(shown(text))
		}
		key, _ := json.Marshal(shown(fmt.Sprint(name)))
		fields = append(fields, string(key)+":"+string(value))
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// innerPrefix begins the step of each call of a script, and is followed by the call's number.
func innerPrefix(reply int64, call int) string { return fmt.Sprintf("%d/%d/#", reply, call) }

func innerAttempt(script int64, intent Intent, call transcript.Call) Attempt {
	kept := shownArguments(call.Arguments)
	return Attempt{
		Intent: intent.ID, Parent: script, Step: innerStep(intent),
		Call: &InnerCall{Name: transcript.Clip(call.Name, api.MaxNameBytes), Arguments: kept, Cut: kept != call.Arguments},
	}
}

func innerStep(intent Intent) string {
	return fmt.Sprintf("%s%04d", innerPrefix(intent.Reply, intent.Call), intent.Inner)
}

// ReserveInner records an attempt at a script's call.
func (tx *Tx) ReserveInner(script int64, intent Intent, call transcript.Call) (*Ticket, error) {
	return tx.reserve(innerAttempt(script, intent, call))
}

// RecordInner keeps what a script's call gave. attempt is the call's own, or 0 for one that needed none.
func (tx *Tx) RecordInner(script int64, intent Intent, call transcript.Call, attempt int64, report transcript.Report) error {
	receipt := Receipt{Outcome: report.Outcome, Report: &transcript.Report{Outcome: report.Outcome, Text: shown(report.Text), Page: report.Page}}
	if attempt != 0 {
		return tx.db.Exec("UPDATE receipts SET outcome = ?, body = ? WHERE attempt = ?", string(receipt.Outcome), asJSON(receipt), attempt)
	}
	next, inner := tx.NextAttempt(), innerAttempt(script, intent, call)
	inner.ID, inner.Name, inner.Epoch, inner.Time = next.ID, next.Name, next.Epoch, next.Time
	if err := tx.insertAttempt(inner); err != nil {
		return err
	}
	return tx.Settle(inner.ID, receipt, 0)
}

// ScriptCalls lists the calls of a reply's script whose number is past after, each as its latest attempt has it.
func (t *Thread) ScriptCalls(reply int64, call, after int) ([]api.ScriptCall, error) {
	calls, prefix := []api.ScriptCall{}, innerPrefix(reply, call)
	// ':' follows the digits.
	err := t.db.Query(`SELECT CAST(substr(step, ?) AS INTEGER), name, call, outcome, body FROM attempts LEFT JOIN receipts ON attempt = id
		WHERE step > ? AND step < ? AND call IS NOT NULL ORDER BY step, id`,
		[]any{len(prefix) + 1, fmt.Sprintf("%s%04d", prefix, after), prefix + ":"}, func(row sqlitedb.Row) error {
			var number int64
			var name, outcome string
			var inner InnerCall
			var receipt Receipt
			if err := row.Scan(&number, &name, asJSON(&inner), &outcome, asJSON(&receipt)); err != nil {
				return err
			}
			found := api.ScriptCall{Number: int(number), Attempt: name, Name: inner.Name, Arguments: inner.Arguments, Outcome: transcript.Outcome(outcome)}
			if report := receipt.Report; report != nil {
				found.Text, found.Page = shown(report.Text), report.Page
			}
			if last := len(calls) - 1; last >= 0 && calls[last].Number == found.Number {
				calls = calls[:last]
			}
			calls = append(calls, found)
			return nil
		})
	for i, found := range calls {
		if err == nil && found.Outcome != transcript.OutcomeOK {
			calls[i].StepsDone, err = t.StepsDone(Intent{Intent: turn.Intent{Reply: reply, Call: call, Inner: found.Number}})
		}
	}
	return calls, err
}
