package table

import (
	"strings"
	"time"
)

// DayZero is what a spreadsheet counts its dates from.
var DayZero = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

// dateForm is a way to write a date, for Go and for a spreadsheet.
type dateForm struct{ layout, format string }

var (
	dayFirst   = dateForm{"2/1/2006", `dd\/mm\/yyyy`}
	monthFirst = dateForm{"1/2/2006", `m\/d\/yyyy`}
	plainDates = []dateForm{
		{time.DateOnly, "yyyy-mm-dd"},
		{time.DateTime, "yyyy-mm-dd hh:mm:ss"},
		{"2006/1/2", `yyyy\/mm\/dd`},
		{"02.01.2006", `dd\.mm\.yyyy`},
		{"2 Jan 2006", "d mmm yyyy"},
		{"2 January 2006", "d mmmm yyyy"},
		{"Jan 2, 2006", `mmm d\, yyyy`},
		{"January 2, 2006", `mmmm d\, yyyy`},
	}
)

// mayBeDate spares most cells the parsing: a date has three parts, and starts or ends with its year.
func mayBeDate(text string) bool {
	const marks = "-/. "
	return len(text) >= len("1/1/2000") && len(text) <= len(time.DateTime) && (allDigits(text[:4]) || allDigits(text[len(text)-4:])) &&
		strings.IndexAny(text, marks) != strings.LastIndexAny(text, marks)
}

func readDate(text string, forms ...dateForm) (value, bool) {
	if mayBeDate(text) {
		for _, form := range forms {
			if at, err := time.Parse(form.layout, text); err == nil && at.Year() > 1900 {
				return value{float64(at.Unix()-DayZero.Unix()) / (24 * 60 * 60), form.format}, true
			}
		}
	}
	return value{}, false
}

// slashDates learns whether a column means 01/02/2024 as February or as January.
type slashDates struct {
	day, month bool
	doubtful   string
}

func (d *slashDates) add(text string) {
	if strings.Count(text, "/") != 2 {
		return
	}
	byDay, day := readDate(text, dayFirst)
	byMonth, month := readDate(text, monthFirst)
	d.day, d.month = d.day || (day && !month), d.month || (month && !day)
	if day && month && byDay.number != byMonth.number && d.doubtful == "" {
		d.doubtful = text
	}
}

func (d slashDates) known() bool { return d.day != d.month }

func (d slashDates) read(text string) (value, bool) {
	switch {
	case !d.known():
		return value{}, false
	case d.day:
		return readDate(text, dayFirst)
	}
	return readDate(text, monthFirst)
}
