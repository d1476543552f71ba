// Package schedule says when a saved script is due. It needs no database of time zones, which a
// browser keeps to itself: only the local time of an instant.
package schedule

import (
	"slices"
	"strings"
	"time"

	"bobbin/shared/api"
)

const (
	// Grace is how late a run may begin.
	Grace = 15 * time.Minute

	day         = 24 * time.Hour
	mostMinutes = 366 * 24 * 60
	timeOfDay   = "15:04"
)

var week = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// Tidy gives a schedule, as it was typed, the form in which it is stored.
func Tidy(typed api.Schedule, now time.Time) (api.Schedule, error) {
	switch timed := strings.TrimSpace(typed.At) != ""; {
	case timed == (typed.Every != 0), timed && typed.From != 0, !timed && len(typed.Days) > 0:
		return typed, api.Errorf(api.Invalid, "Give either an interval, or a time of day with its days.")
	case timed:
		return tidyDaily(typed)
	case typed.Every < 1 || typed.Every > mostMinutes:
		return typed, api.Errorf(api.Invalid, "The interval must be from one minute to one year.")
	case typed.From == 0:
		typed.From = now.Add(time.Duration(typed.Every) * time.Minute).UnixMilli()
	case typed.From < now.Add(-100*366*day).UnixMilli() || typed.From > now.Add(366*day).UnixMilli():
		return typed, api.Errorf(api.Invalid, "The first run must be within a year from now.")
	}
	return api.Schedule{Every: typed.Every, From: typed.From}, nil
}

func tidyDaily(typed api.Schedule) (tidy api.Schedule, _ error) {
	text := strings.NewReplacer(" ", "", ".", ":").Replace(strings.ToLower(strings.TrimSpace(typed.At)))
	for _, layout := range []string{timeOfDay, "15", "3:04pm", "3pm"} {
		if at, err := time.Parse(layout, text); err == nil {
			tidy.At = at.Format(timeOfDay)
		}
	}
	if tidy.At == "" {
		return tidy, api.Errorf(api.Invalid, "%.40q is not a time of day. Write it like 09:30 or 5pm.", typed.At)
	}
	wanted := map[int]bool{}
	for _, name := range typed.Days {
		name = strings.ToLower(strings.TrimSpace(name))
		at := slices.IndexFunc(week, func(whole string) bool { return len(name) >= 2 && strings.HasPrefix(whole, name) })
		if at < 0 {
			return tidy, api.Errorf(api.Invalid, "%.40q is not a day of the week. Use mon, tue, wed, thu, fri, sat or sun.", name)
		}
		wanted[at] = true
	}
	for at, name := range week {
		if wanted[at] && len(wanted) < len(week) {
			tidy.Days = append(tidy.Days, name[:3])
		}
	}
	return tidy, nil
}

// Slot names one run of a schedule: its Unix milliseconds for an interval, and otherwise its date, in days since 1970.
// Slots only rise, so none comes twice when a clock is set back or its time zone changes.
type Slot int64

// Plan is a tidy schedule in a time zone.
type Plan struct {
	api.Schedule
	Local func(time.Time) time.Time
}

// First is the first slot that is due at a time or later.
func (p Plan) First(now time.Time) Slot {
	if p.Every != 0 {
		return Slot(p.From + max(0, now.UnixMilli()-p.From+p.millis()-1)/p.millis()*p.millis())
	}
	slot := p.After(Slot(now.Unix()/int64(day.Seconds())) - 3)
	for p.Time(slot).Before(now) {
		slot = p.After(slot)
	}
	return slot
}

// After is the slot that follows another.
func (p Plan) After(slot Slot) Slot {
	if p.Every != 0 {
		return slot + Slot(p.millis())
	}
	for slot++; len(p.Days) > 0 && !slices.Contains(p.Days, strings.ToLower(dateOf(slot).Format("Mon"))); {
		slot++
	}
	return slot
}

// Time is when a slot is due. A time of day that occurs twice means the first, and one that the clocks skip comes that much later.
func (p Plan) Time(slot Slot) time.Time {
	if p.Every != 0 {
		return time.UnixMilli(int64(slot))
	}
	at, _ := time.Parse(timeOfDay, p.At)
	wall := dateOf(slot).Add(time.Duration(at.Hour()*60+at.Minute()) * time.Minute)
	before, after := p.offset(wall.Add(-day)), p.offset(wall.Add(day))
	if p.offset(wall.Add(-before)) != before && p.offset(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

// Skip passes the slots that may no longer begin, because their grace is over or the next one is due.
func (p Plan) Skip(slot Slot, now time.Time) (next Slot, missed int64) {
	if p.Every != 0 {
		missed = max(0, now.UnixMilli()-int64(slot)) / p.millis()
		slot += Slot(missed * p.millis())
	}
	for ; now.Sub(p.Time(slot)) > Grace; missed++ {
		slot = p.After(slot)
	}
	return slot, missed
}

func (p Plan) millis() int64 { return p.Every * time.Minute.Milliseconds() }

func (p Plan) offset(at time.Time) time.Duration {
	_, seconds := p.Local(at).Zone()
	return time.Duration(seconds) * time.Second
}

func dateOf(slot Slot) time.Time { return time.Unix(int64(slot)*int64(day.Seconds()), 0).UTC() }
