package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// A figure is one measured value, which must be at most its target.
type figure struct {
	measure       string
	value, target float64
	// basis is the raw numbers behind the value.
	basis string
}

// noTarget marks a figure that is only reported.
var noTarget = math.Inf(1)

type row struct {
	figure
	host string
}

type table []row

func (t *table) add(host string, figures []figure) {
	for _, f := range figures {
		at := slices.IndexFunc(*t, func(r row) bool { return r.measure == f.measure }) + 1
		if at == 0 {
			at = len(*t)
		}
		*t = slices.Insert(*t, at, row{f, host})
	}
}

// print fails if a target is missed.
func (t table) print(out io.Writer) error {
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "\nMeasure\tHost\tValue\tAt most\tVerdict\tFrom")
	missed := 0
	for _, r := range t {
		target, verdict := strconv.FormatFloat(r.target, 'f', -1, 64), "MISS"
		switch {
		case r.target == noTarget:
			target, verdict = "-", "-"
		case r.value <= r.target:
			verdict = "ok"
		default:
			missed++
		}
		fmt.Fprintf(columns, "%s\t%s\t%.2f\t%s\t%s\t%s\n", r.measure, r.host, r.value, target, verdict, r.basis)
	}
	if err := columns.Flush(); err != nil || missed == 0 {
		return err
	}
	return fmt.Errorf("%d of the figures missed their target.", missed)
}
