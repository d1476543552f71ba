package table

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"bobbin/shared/internal/lazy"
)

// Currencies are the symbols that may stand before or after a number.
const Currencies = "$€£¥₹₩"

// exactDigits is what a spreadsheet keeps. A longer number is an id, and stays text.
const exactDigits = 15

// value is a number, and the format that shows it as it was written.
type value struct {
	number float64
	format string
}

// amount is text that has the shape of a number, whatever its decimal mark may be.
type amount struct {
	digits, before, after string
	negative, percent     bool
}

const spaces = " \u00a0\u202f"

// signedDecimal is what may follow a plus without a unit. "+33.612345678" and "+34.612.345" are telephone numbers.
var signedDecimal = lazy.Regexp(`^([\d,'’]*\.|[\d.]+,)\d{1,6}$`)

func parseAmount(text string) (a amount, ok bool) {
	if len(text) > 48 || !strings.ContainsFunc(text, isDigit) {
		return a, false
	}
	rest, signed := strings.CutPrefix(text, "+")
	a, ok = parseWithoutPlus(rest)
	return a, ok && (!signed || (!a.negative && (a.before+a.after != "" || signedDecimal().MatchString(rest))))
}

func parseWithoutPlus(text string) (a amount, ok bool) {
	text = strings.ReplaceAll(text, "−", "-")
	// Accounting programs put the sign last.
	if rest, found := strings.CutSuffix(text, "-"); found && strings.ContainsAny(rest, ".,") {
		text = "-" + rest
	}
	inner, bracketed := strings.CutPrefix(text, "(")
	if bracketed {
		if text, ok = strings.CutSuffix(inner, ")"); !ok {
			return a, false
		}
	}
	text, a.negative = strings.CutPrefix(text, "-")
	if first, size := utf8.DecodeRuneInString(text); strings.ContainsRune(Currencies, first) {
		rest := strings.TrimLeft(text[size:], spaces)
		if a.before, text = text[:len(text)-len(rest)], rest; !a.negative {
			text, a.negative = strings.CutPrefix(text, "-")
		}
	}
	if last, size := utf8.DecodeLastRuneInString(text); a.before == "" && strings.ContainsRune(Currencies+"%", last) {
		rest := strings.TrimRight(text[:len(text)-size], spaces)
		a.after, a.percent, text = text[len(rest):], last == '%', rest
	}
	// Accountants bracket a loss, but "(1)" is a footnote.
	if bracketed && (a.negative || (a.before+a.after == "" && !strings.ContainsAny(text, ".,"))) {
		return a, false
	}
	a.digits, a.negative = text, a.negative || bracketed
	return a, text != "" && !strings.ContainsFunc(text, func(char rune) bool {
		return notDigit(char) && !strings.ContainsRune(".,'’"+spaces, char)
	})
}

func isDigit(char rune) bool { return '0' <= char && char <= '9' }

func notDigit(char rune) bool { return !isDigit(char) }

func allDigits(text string) bool { return !strings.ContainsFunc(text, notDigit) }

// padded is true of a code such as 00123.
func (a amount) padded() bool { return len(a.digits) > 1 && a.digits[0] == '0' && allDigits(a.digits) }

// read gives the amount's value if mark is the decimal mark.
func (a amount) read(mark string) (value, bool) {
	whole, decimals, hasMark := strings.Cut(a.digits, mark)
	plain, ok := a.ungroup(whole, hasMark)
	significant := strings.TrimLeft(plain+decimals, "0")
	// Programs print fractions with 17 digits, of which the last are noise.
	if !ok || !allDigits(decimals) || (hasMark && decimals == "") || (len(plain) > 1 && plain[0] == '0') ||
		len(plain) > exactDigits || len(significant) > exactDigits+2 || (plain == "" && mark == ",") {
		return value{}, false
	}
	source, format := plain+"."+decimals+"0", "0"
	if plain != whole {
		format = "#,##0"
	}
	if hasMark {
		format += "." + strings.Repeat("0", min(len(decimals), exactDigits))
	}
	switch {
	case a.percent:
		source, format = source+"e-2", format+"%"
	case a.before != "":
		format = `"` + a.before + `"` + format
	case a.after != "":
		format += `"` + a.after + `"`
	}
	if a.negative {
		source = "-" + source
	}
	number, err := strconv.ParseFloat(source, 64)
	return value{number, format}, err == nil
}

// ungroup takes the marks out of "1,234,567".
func (a amount) ungroup(whole string, hasDecimals bool) (string, bool) {
	at := strings.IndexFunc(whole, notDigit)
	if at < 0 {
		return whole, true
	}
	mark, _ := utf8.DecodeRuneInString(whole[at:])
	groups := strings.Split(whole, string(mark))
	for i, group := range groups {
		if !allDigits(group) || group == "" || len(group) > 3 || (i > 0 && len(group) < 3) {
			return "", false
		}
	}
	// These are more often a telephone number and an IP address.
	if !hasDecimals && a.before+a.after == "" && (mark == ' ' || (mark == '.' && len(groups) > 3)) {
		return "", false
	}
	return strings.Join(groups, ""), true
}

// An exponent needs a sign or a point, since "12E3" is more often a code.
var scientific = lazy.Regexp(`^-?\d([.,]\d{1,16}[eE][-+]?|[eE][-+])\d{1,3}$`)

// unambiguous reads what needs no decimal mark to be known: a date, or a number with an exponent.
func unambiguous(text string) (value, bool) {
	if date, ok := readDate(text, plainDates...); ok {
		return date, true
	}
	if len(text) < 32 && strings.ContainsAny(text, "eE") && allDigits(text[len(text)-1:]) && scientific().MatchString(text) {
		number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		return value{number: number}, err == nil
	}
	return value{}, false
}
