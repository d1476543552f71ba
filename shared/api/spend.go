package api

import "bobbin/shared/transcript"

// SpendGrouping is what spend is totalled by.
type SpendGrouping string

// The groupings.
const (
	ByDay    SpendGrouping = "day"
	ByThread SpendGrouping = "thread"
	ByModel  SpendGrouping = "model"
)

// SpendFilter picks entries of the ledger.
type SpendFilter struct {
	Thread string `json:"thread,omitempty"`
	Days   int    `json:"days,omitempty" jsonschema:"Only today and the days before it, this many in all, up to 366. Every day by default."`
}

// SpendParams are the params of spend.get.
type SpendParams struct {
	SpendFilter
	By SpendGrouping `json:"by,omitempty"`
}

// Spend is a total over model requests. Money is in US dollars.
type Spend struct {
	Requests   int64   `json:"requests"`
	Input      int64   `json:"input" jsonschema:"Tokens, cached ones included."`
	Output     int64   `json:"output"`
	CacheRead  int64   `json:"cacheRead"`
	CacheWrite int64   `json:"cacheWrite"`
	Cost       float64 `json:"cost" jsonschema:"Of the requests whose cost is known."`
	Unknown    int64   `json:"unknown" jsonschema:"Requests whose cost is not known, for want of an outcome, usage or a price. They are not in cost."`
	Open       int64   `json:"open" jsonschema:"Requests under way."`
	Estimated  float64 `json:"estimated" jsonschema:"What a limit counts, beside cost, for the unknown and open requests."`
}

// SpendGroup is the total of one day, thread or model.
type SpendGroup struct {
	Spend
	Day        string `json:"day,omitempty" jsonschema:"Such as 2026-12-25, in the host's time zone."`
	Thread     string `json:"thread,omitempty" jsonschema:"It may have been deleted. Absent for tests of connections."`
	Connection string `json:"connection,omitempty"`
	Model      string `json:"model,omitempty"`
}

// SpendReport is the result of spend.get.
type SpendReport struct {
	Total  Spend        `json:"total"`
	Groups []SpendGroup `json:"groups" jsonschema:"Days in order, with the empty ones if days is given; threads and models by falling cost."`
}

// LedgerParams are the params of spend.list.
type LedgerParams struct {
	SpendFilter
	Before int64 `json:"before,omitempty" jsonschema:"An entry's id: returns the older ones."`
	Limit  int   `json:"limit,omitempty" jsonschema:"100 by default, 1,000 at most."`
}

// LedgerEntry is one model request.
type LedgerEntry struct {
	ModelRef
	ID       int64              `json:"id"`
	Attempt  string             `json:"attempt"`
	Thread   string             `json:"thread,omitempty"`
	Time     int64              `json:"time" jsonschema:"Unix milliseconds."`
	Outcome  transcript.Outcome `json:"outcome,omitempty" jsonschema:"Absent while it is under way."`
	Usage    *transcript.Usage  `json:"usage,omitempty"`
	Cost     *float64           `json:"cost,omitempty" jsonschema:"Absent when unknown."`
	Estimate *float64           `json:"estimate,omitempty" jsonschema:"What it was expected to cost. Absent when the price is unknown."`
}

// LedgerPage is the result of spend.list.
type LedgerPage struct {
	Entries []LedgerEntry `json:"entries"`
	More    bool          `json:"more"`
}
