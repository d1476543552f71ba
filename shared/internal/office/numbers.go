package office

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/table"
	"bobbin/shared/transcript"
)

// numberFormat is as much of a cell's format as changes what its number means. Nothing is rounded to it.
type numberFormat struct {
	date, clock, elapsed, percent bool
	// digits and decimals are the least to show, as for a postcode and a price.
	digits, decimals int
	currency         string
}

// builtIn gives the formats that a workbook names only by number.
func builtIn(id int) string {
	switch {
	case id == 2, id == 4, id == 7, id == 8, id == 39, id == 40, id == 43, id == 44:
		return "0.00"
	case id == 9:
		return "0%"
	case id == 10:
		return "0.00%"
	case id == 22:
		return "y h"
	case id == 46:
		return "[h]"
	case 18 <= id && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return "h"
	case 14 <= id && id <= 17, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return "y"
	}
	return ""
}

func (a archive) numberFormats(part string) (formats []numberFormat, err error) {
	codes, parsed := map[string]string{}, map[string]numberFormat{}
	for list, err := range a.keptElements(part, "numFmts", "cellXfs") {
		if err != nil {
			return nil, err
		}
		for _, entry := range list.children {
			id := entry.attribute("numFmtId")
			if list.name == "numFmts" {
				codes[id] = entry.attribute("formatCode")
				continue
			}
			if _, known := parsed[id]; !known {
				number, _ := strconv.Atoi(id)
				parsed[id] = parseFormat(cmp.Or(codes[id], builtIn(number)))
			}
			formats = append(formats, parsed[id])
		}
	}
	return formats, nil
}

// maxCurrencyBytes bounds what every cell of a format repeats.
const maxCurrencyBytes = 24

var (
	literal     = lazy.Regexp(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	elapsedUnit = lazy.Regexp(`\[(h+|m+|s+)\]`)
	// localeMark is the "[$" and the rest around the symbol in "[$€-407]".
	localeMark = lazy.Regexp(`\[\$([^\]-]+)[^\]]*\]`)
	unshown    = lazy.Regexp(`[_*].|\[[^\]]*\]|["\\]`)
	// currencyName tells a currency from other literal text, such as "days".
	currencyName = lazy.Regexp(`(?:^|\PL)(\pL*\p{Sc}\pL*|[A-Z]{3}|[Kk]r\.?|S?Fr\.?|zł|Kč|Ft|lei|R[pMs]?|TL|руб\.?|円|元)(?:\PL|$)`)
	zeros        = lazy.Regexp(`(0*)(?:\.(0*))?[^0]*$`)
)

func parseFormat(code string) numberFormat {
	code, _, _ = strings.Cut(code, ";")
	currency := currencyOf(code)
	code = strings.ToLower(code)
	bare := literal().ReplaceAllString(code, "")
	format := numberFormat{currency: currency, elapsed: elapsedUnit().MatchString(code), clock: strings.ContainsAny(bare, "hs"), percent: strings.Contains(bare, "%")}
	format.date = strings.ContainsAny(bare, "yd") || (strings.Contains(bare, "m") && !format.clock && !format.elapsed)
	if found := zeros().FindStringSubmatch(bare); found != nil && !strings.Contains(bare, "e") {
		format.digits, format.decimals = min(len(found[1]), 30), min(len(found[2]), 30)
	}
	return format
}

// currencyOf gives what to put before a number, such as "R$" or "CHF ".
func currencyOf(code string) string {
	var name string
	if found := localeMark().FindStringSubmatch(code); found != nil {
		name = strings.TrimSpace(found[1])
	} else if found := currencyName().FindStringSubmatch(unshown().ReplaceAllString(code, "")); found != nil {
		name = found[1]
	}
	if name = transcript.Clip(name, maxCurrencyBytes); name == "" || strings.ContainsAny(name, table.Currencies) {
		return name
	}
	return name + " "
}

const (
	// lastDay is in the year 9999.
	lastDay    = 2_958_465
	daysTo1904 = 1462
)

func (f numberFormat) cell(value string, from1904 bool) table.Cell {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return table.Cell{Text: value}
	}
	if (f.date || f.clock || f.elapsed) && number >= 0 && number <= lastDay {
		if from1904 && f.date {
			number += daysTo1904
		}
		return table.Cell{Text: f.moment(number), Number: &number}
	}
	return table.Cell{Text: f.amount(number), Number: &number}
}

func (f numberFormat) moment(days float64) string {
	const day = 24 * 60 * 60
	seconds := int64(math.Round(days * day))
	if f.elapsed || (!f.date && days < 1) {
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	if days < 60 {
		// Excel counts a 29 February in 1900.
		seconds += day
	}
	at := time.Unix(table.DayZero.Unix()+seconds, 0).UTC()
	if seconds%day == 0 && !f.clock {
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime)
}

// amount keeps the 15 digits that Excel does, so 0.1+0.2 reads as 0.3.
func (f numberFormat) amount(number float64) string {
	sign, unit := "", ""
	if number < 0 {
		sign = "-"
	}
	if f.percent {
		number, unit = number*100, "%"
	}
	text := strconv.FormatFloat(math.Abs(number), 'g', 15, 64)
	if rounded, _ := strconv.ParseFloat(text, 64); rounded == 0 || (rounded > 1e-10 && rounded < 1e21) {
		whole, decimals, _ := strings.Cut(strconv.FormatFloat(rounded, 'f', -1, 64), ".")
		whole = strings.Repeat("0", max(f.digits-len(whole), 0)) + whole
		text = strings.TrimSuffix(whole+"."+decimals+strings.Repeat("0", max(f.decimals-len(decimals), 0)), ".")
	}
	return sign + f.currency + text + unit
}
