package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// LedgerFilter picks entries. An empty field picks all.
type LedgerFilter struct {
	// Thread also picks its tasks.
	Thread string
	// Since is the first day.
	Since string
}

// from is the rest of a query, whose first three arguments are args.
func (f LedgerFilter) from() string {
	switch {
	case f.Thread != "":
		return " FROM spend WHERE " + withTasks("thread", "?2") + " AND +day >= ?3"
	case f.Since != "":
		return " FROM spend WHERE day >= ?3"
	}
	return " FROM spend WHERE +day >= ?3"
}

func (h *Host) args(f LedgerFilter) []any {
	open := []string{}
	for _, entry := range h.open {
		open = append(open, entry.record.Attempt)
	}
	return []any{asJSON(open), f.Thread, f.Since}
}

// An entry with no outcome is under way only if this run of the engine made it.
const isOpen = "(outcome IS NULL AND attempt IN (SELECT value FROM json_each(?1)))"

// Among all threads, a task counts as the user's own thread above it. Within one, it has a group to itself.
var groupings = map[api.SpendGrouping]struct{ names, order string }{
	"":           {"'', '', '', ''", ""},
	api.ByDay:    {"day, '', '', ''", " GROUP BY day ORDER BY day"},
	api.ByThread: {"'', iif(?2 = '', substr(thread, 1, instr(thread || '_', '_') - 1), thread), '', ''", " GROUP BY 2 ORDER BY total(cost) DESC, max(id) DESC"},
	api.ByModel:  {"'', '', connection, model", " GROUP BY connection, model ORDER BY total(cost) DESC, max(id) DESC"},
}

// Spend totals the entries, as a whole and by a grouping, which may be empty.
func (h *Host) Spend(filter LedgerFilter, by api.SpendGrouping) (report api.SpendReport, err error) {
	if _, known := groupings[by]; !known {
		return report, api.Errorf(api.Invalid, "Spend cannot be totalled by %.40q; use day, thread or model.", by)
	}
	h.StoreHeld()
	err = h.read(func() error {
		whole, err := h.totals(filter, "")
		if err != nil {
			return err
		}
		report = api.SpendReport{Total: whole[0].Spend, Groups: []api.SpendGroup{}}
		if by != "" {
			report.Groups, err = h.totals(filter, by)
		}
		return err
	})
	return report, err
}

func (h *Host) totals(filter LedgerFilter, by api.SpendGrouping) ([]api.SpendGroup, error) {
	groups := []api.SpendGroup{}
	query := "SELECT " + groupings[by].names + `, count(*), total(input), total(output), total(cache_read), total(cache_write),
		total(cost), total(cost IS NULL), total(` + isOpen + "), total(iif(cost IS NULL, estimate, 0))" + filter.from() + groupings[by].order
	err := h.db.Query(query, h.args(filter), func(row sqlitedb.Row) error {
		var g api.SpendGroup
		var cost, costless, estimated int64
		err := row.Scan(&g.Day, &g.Thread, &g.Connection, &g.Model, &g.Requests, &g.Input, &g.Output, &g.CacheRead, &g.CacheWrite,
			&cost, &costless, &g.Open, &estimated)
		g.Cost, g.Unknown, g.Estimated = dollars(cost), costless-g.Open, dollars(estimated)
		groups = append(groups, g)
		return err
	})
	return groups, err
}

// Ledger lists the entries before an id, or with 0 the newest, newest first.
func (h *Host) Ledger(filter LedgerFilter, before int64, limit int) (api.LedgerPage, error) {
	page := api.LedgerPage{Entries: []api.LedgerEntry{}}
	query := "SELECT id, attempt, thread, time, connection, model, coalesce(outcome, iif(" + isOpen + `, '', 'unknown')),
		cost, estimate, input IS NOT NULL, input, output, cache_read, cache_write, reasoning` +
		filter.from() + " AND id < coalesce(?4, 1 << 62) ORDER BY id DESC LIMIT ?5"
	h.StoreHeld()
	err := h.read(func() error {
		return h.db.Query(query, append(h.args(filter), orNull(before), limit+1), func(row sqlitedb.Row) error {
			if page.More = len(page.Entries) == limit; page.More {
				return nil
			}
			entry, err := scanEntry(row)
			page.Entries = append(page.Entries, entry)
			return err
		})
	})
	return page, err
}

func scanEntry(row sqlitedb.Row, more ...any) (e api.LedgerEntry, err error) {
	var u transcript.Usage
	var hasUsage bool
	err = row.Scan(append([]any{
		&e.ID, &e.Attempt, &e.Thread, &e.Time, &e.Connection, &e.Model, (*string)(&e.Outcome),
		asJSON(&e.Cost), asJSON(&e.Estimate), &hasUsage, &u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.Reasoning,
	}, more...)...)
	for _, amount := range []*float64{e.Cost, e.Estimate} {
		if amount != nil {
			*amount /= unitsInDollar
		}
	}
	if hasUsage {
		e.Usage = &u
	}
	return e, err
}
