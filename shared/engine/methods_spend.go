package engine

import (
	"context"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.SpendGet, (*Engine).spend)
	handle(api.SpendList, (*Engine).ledger)
}

const mostDays = 366

// ledgerFilter also lists the days that the filter covers, if it names a number of them.
func (e *Engine) ledgerFilter(given api.SpendFilter) (filter store.LedgerFilter, days []string, err error) {
	if given.Days < 0 || given.Days > mostDays {
		return filter, nil, api.Errorf(api.Invalid, "The number of days is %d; give 1 to %d, or leave it out for all.", given.Days, mostDays)
	}
	year, month, today := e.ports.Clock.Now().Date()
	for day := today - given.Days + 1; day <= today; day++ {
		days = append(days, time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	if filter.Thread = given.Thread; len(days) > 0 {
		filter.Since = days[0]
	}
	return filter, days, nil
}

func (e *Engine) spend(_ context.Context, params api.SpendParams) (api.SpendReport, error) {
	filter, days, err := e.ledgerFilter(params.SpendFilter)
	if err != nil {
		return api.SpendReport{}, err
	}
	report, err := e.host.Spend(filter, params.By)
	if err == nil && params.By == api.ByDay {
		report.Groups = withEmptyDays(report.Groups, days)
	}
	return report, err
}

func withEmptyDays(groups []api.SpendGroup, days []string) []api.SpendGroup {
	filled := []api.SpendGroup{}
	for _, day := range days {
		if len(groups) > 0 && groups[0].Day == day {
			filled, groups = append(filled, groups[0]), groups[1:]
		} else {
			filled = append(filled, api.SpendGroup{Day: day})
		}
	}
	return append(filled, groups...)
}

func (e *Engine) ledger(_ context.Context, params api.LedgerParams) (api.LedgerPage, error) {
	filter, _, err := e.ledgerFilter(params.SpendFilter)
	if err != nil {
		return api.LedgerPage{}, err
	}
	limit, err := pageSize(params.Limit, 100, 1000)
	if err != nil {
		return api.LedgerPage{}, err
	}
	return e.host.Ledger(filter, params.Before, limit)
}
