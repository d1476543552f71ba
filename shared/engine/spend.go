package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/api"
	prices "bobbin/shared/internal/provider/catalog"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// expectedOutput is the reply that an estimate allows for. A longer one can pass a limit by its excess.
const expectedOutput = 4096

// overLimitError says why a request may not be made.
type overLimitError string

func (o overLimitError) Error() string { return string(o) }

// newCharge prices a request as if none of it were cached.
func (e *Engine) newCharge(m *model, input, output int64) store.Charge {
	charge := store.Charge{ModelRef: m.ref(), Time: e.ports.Clock.Now()}
	if m.Price != nil {
		charge.Estimate = new(prices.Cost(*m.Price, transcript.Usage{Input: input, Output: output}))
	}
	return charge
}

// withinLimits refuses a request that could take the thread or the day past its limit. Zero is no limit.
func withinLimits(charge store.Charge, threadLimit, dayLimit float64) store.Allow {
	if threadLimit == 0 && dayLimit == 0 {
		return nil
	}
	return func(counted store.Counted) error {
		switch estimate := charge.Estimate; {
		case estimate == nil:
			return overLimitError(fmt.Sprintf("Bobbin does not know the price of %s, so it cannot keep to your limit on spend. "+
				"Give the model a price, or remove the limit, and then continue.", charge.Model))
		case *estimate == 0:
		case threadLimit > 0 && counted.Thread+*estimate > threadLimit:
			return overLimitError(fmt.Sprintf("This thread has used %s of its limit of %s, and the next request may cost %s. Raise the limit, and then continue.",
				inDollars(counted.Thread), inDollars(threadLimit), inDollars(*estimate)))
		case dayLimit > 0 && counted.Day+*estimate > dayLimit:
			return overLimitError(fmt.Sprintf("Today's requests have used %s of the daily limit of %s, and the next may cost %s. Raise the limit, or continue tomorrow.",
				inDollars(counted.Day), inDollars(dayLimit), inDollars(*estimate)))
		}
		return nil
	}
}

// inDollars shows cents, or two significant digits of less than ten cents.
func inDollars(amount float64) string {
	if amount == 0 || amount >= 0.1 {
		return fmt.Sprintf("$%.2f", amount)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(amount, 'e', 1, 64), 64)
	text := strconv.FormatFloat(rounded, 'f', -1, 64)
	return "$" + text + strings.Repeat("0", max(0, len("0.00")-len(text)))
}

// price fills in a reply's cost, and returns what the ledger keeps of it.
func (e *Engine) price(ctx context.Context, m *model, reply transcript.Reply) store.Settlement {
	settlement := store.Settlement{Outcome: reply.Outcome, Usage: reply.Usage}
	unknown := reply.Outcome == transcript.OutcomeUnknown
	if unknown && ctx.Err() != nil && e.ctx.Err() == nil {
		settlement.Outcome = transcript.OutcomeStopped
	}
	switch usage := reply.Usage; {
	case usage != nil && usage.Cost != nil:
		settlement.Cost = usage.Cost
	case isFree(m.Price), usage == nil && reply.Outcome == transcript.OutcomeError && len(reply.Blocks) == 0:
		settlement.Cost = new(0.0)
	case usage != nil && m.Price != nil && !unknown:
		settlement.Cost = new(prices.Cost(*m.Price, *usage))
	}
	if reply.Usage != nil {
		reply.Usage.Cost = settlement.Cost
	}
	return settlement
}

func isFree(price *api.Price) bool {
	return price != nil && price.Input == 0 && price.Output == 0 && len(price.Tiers) == 0
}

// charge enters the thread's next attempt in the ledger. That comes before the
// reservation, so that no request can be made without its entry.
func (c *change) charge(m *model, input int64) (*store.Entry, error) {
	e := c.thread.engine
	settings, err := e.host.Settings()
	if err != nil {
		return nil, err
	}
	charge := e.newCharge(m, input, min(expectedOutput, cmp.Or(m.OutputTokens, expectedOutput)))
	return e.host.Charge(c.Tx, charge, withinLimits(charge, c.spendLimit(settings), settings.DayLimit))
}

// reserveCharged reserves a request that has its entry. That counts as unsent until it begins, and as unknown until perform has priced it.
func (c *change) reserveCharged(intent store.Intent, entry *store.Entry, perform effect) error {
	err := c.reserve(intent, func(ctx context.Context, f *flight) store.Receipt {
		f.settlement.Outcome = transcript.OutcomeUnknown
		return perform(ctx, f)
	})
	c.launch.entry, c.launch.settlement = entry, store.Settlement{Outcome: transcript.OutcomeUnsent}
	return err
}

func (e *Engine) settleCharge(f *flight) {
	if f.entry != nil {
		e.host.Settle(f.entry, f.settlement)
	}
}

// settlesLater reports whether a request's cost can wait for a later flush:
// the turn goes on, and until then the receipt has that cost.
func settlesLater(receipt store.Receipt) bool {
	_, whole := receipt.Settlement()
	return whole && slices.ContainsFunc(receipt.Reply.Blocks, func(block transcript.Block) bool { return block.Call != nil })
}

func checkDollars(field string, amount float64) error {
	if amount < 0 || amount > api.MaxDollars {
		return api.Errorf(api.Invalid, "The %s is %g; give US dollars from 0 to %d.", field, amount, api.MaxDollars)
	}
	return nil
}
