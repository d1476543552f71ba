// Command ledger is a pack's runtime, for GOOS=wasip1. It keeps a chain of entries, and asks before a large one.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"os"
)

type state struct {
	Total   float64 `json:"total"`
	Chain   string  `json:"chain"`
	Entries int     `json:"entries"`
	Checked int     `json:"checked"`
}

type event struct {
	Type string
	Args struct {
		For    string
		Amount float64
	}
	State     state
	Answers   []bool
	TurnsLeft int
}

type object = map[string]any

func main() {
	var e event
	err := json.NewDecoder(os.Stdin).Decode(&e)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(handle(e))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func handle(e event) object {
	s := e.State
	switch {
	case e.Type == "turnEnd" && s.Checked < s.Entries && e.TurnsLeft > 0:
		s.Checked = s.Entries
		return object{"state": s, "continue": fmt.Sprintf("Report the total, %v.", s.Total)}
	case e.Type == "turnEnd":
		return object{}
	case e.Args.Amount < 0:
		fmt.Fprintln(os.Stderr, "no refunds")
		os.Exit(3)
	case e.Args.Amount > 100 && len(e.Answers) == 0:
		return object{"ask": object{"kind": "confirm", "text": fmt.Sprintf("Enter %v for %s?", e.Args.Amount, e.Args.For)}}
	case e.Args.Amount > 100 && !e.Answers[0]:
		return object{"error": "It was not entered."}
	}
	s.Total, s.Entries = s.Total+e.Args.Amount, s.Entries+1
	s.Chain = fmt.Sprintf("%.4x", sha256.Sum256([]byte(s.Chain+e.Args.For)))
	return object{"state": s, "result": fmt.Sprintf("%s: total %v, root %v, chain %s", e.Args.For, s.Total, math.Sqrt(s.Total), s.Chain)}
}
