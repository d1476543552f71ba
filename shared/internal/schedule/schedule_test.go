package schedule_test

import (
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"bobbin/shared/api"
	"bobbin/shared/internal/schedule"
)

func planIn(t *testing.T, name string, wanted api.Schedule) schedule.Plan {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return schedule.Plan{Schedule: wanted, Local: func(at time.Time) time.Time { return at.In(zone) }}
}

func instant(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text)
	return at
}

func TestEachDayHasOneRunAcrossChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ zone, at, days, from, want string }{
		{"Europe/Berlin", "09:00", "", "2027-03-27T00:00:00Z", "27 09:00 +01, 28 09:00 +02, 29 09:00 +02"},
		{"Europe/Berlin", "02:30", "", "2027-03-27T00:00:00Z", "27 02:30 +01, 28 03:30 +02, 29 02:30 +02"},
		{"Europe/Berlin", "02:30", "", "2027-10-30T00:00:00Z", "30 02:30 +02, 31 02:30 +02, 01 02:30 +01"},
		{"America/New_York", "01:30", "", "2027-11-07T05:45:00Z", "08 01:30 -05, 09 01:30 -05, 10 01:30 -05"},
		{"America/Santiago", "00:00", "", "2027-09-04T00:00:00Z", "04 00:00 -04, 05 01:00 -03, 06 00:00 -03"},
		{"Pacific/Kiritimati", "00:10", "mon fri", "2027-01-03T10:00:00Z", "04 00:10 +14, 08 00:10 +14, 11 00:10 +14"},
		{"Pacific/Pago_Pago", "23:50", "sun", "2027-01-04T10:00:00Z", "03 23:50 -11, 10 23:50 -11, 17 23:50 -11"},
	} {
		plan := planIn(t, c.zone, api.Schedule{At: c.at, Days: strings.Fields(c.days)})
		var got []string
		for slot := plan.First(instant(c.from)); len(got) < 3; slot = plan.After(slot) {
			got = append(got, plan.Local(plan.Time(slot)).Format("02 15:04 -07"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s in %s is due on %q, want %s", c.at, c.zone, got, c.want)
		}
	}
}

func TestADayDoesNotRunAgainFurtherWest(t *testing.T) {
	daily := api.Schedule{At: "09:00"}
	east, west := planIn(t, "Asia/Tokyo", daily), planIn(t, "America/Los_Angeles", daily)
	next := east.After(east.First(instant("2027-01-04T00:00:00Z")))
	if got := west.Local(west.Time(next)).Format("02 15:04"); got != "05 09:00" {
		t.Errorf("after the run of the 4th, the next is on %s", got)
	}
}

func TestSkipCountsWhatCanNoLongerBegin(t *testing.T) {
	start := instant("2027-01-04T09:00:00Z")
	for _, c := range []struct {
		schedule   api.Schedule
		late, next time.Duration
		missed     int64
	}{
		{api.Schedule{Every: 60}, -time.Hour, 0, 0},
		{api.Schedule{Every: 60}, schedule.Grace, 0, 0},
		{api.Schedule{Every: 60}, schedule.Grace + time.Second, time.Hour, 1},
		{api.Schedule{Every: 5}, 12 * time.Minute, 10 * time.Minute, 2},
		{api.Schedule{Every: 1}, 1_000_000 * time.Minute, 1_000_000 * time.Minute, 1_000_000},
		{api.Schedule{At: "09:00", Days: []string{"mon", "tue"}}, 7 * 24 * time.Hour, 7 * 24 * time.Hour, 2},
	} {
		c.schedule.From = start.UnixMilli()
		plan := planIn(t, "UTC", c.schedule)
		next, missed := plan.Skip(plan.First(start), start.Add(c.late))
		if got := plan.Time(next).Sub(start); got != c.next || missed != c.missed {
			t.Errorf("%+v, %v late: missed %d with the next after %v, want %d and %v", c.schedule, c.late, missed, got, c.missed, c.next)
		}
	}
}

func TestTidy(t *testing.T) {
	now := instant("2027-01-04T09:00:00Z")
	for typed, want := range map[string]string{" 9:30\r\n": "09:30", "9.30": "09:30", "17": "17:00", "5 PM": "17:00", "12:05am": "00:05"} {
		got, err := schedule.Tidy(api.Schedule{At: typed, Days: []string{"Sunday", " mo", "MON"}}, now)
		if err != nil || !reflect.DeepEqual(got, api.Schedule{At: want, Days: []string{"mon", "sun"}}) {
			t.Errorf("%q gave %+v, %v", typed, got, err)
		}
	}
	for _, bad := range []api.Schedule{
		{}, {Every: -1}, {Every: 1 << 62}, {Every: 5, At: "9"}, {Every: 5, Days: []string{"mon"}}, {Every: 5, From: 1 << 62}, {Every: 5, From: -1 << 62},
		{At: "24:00"}, {At: "noon"}, {At: "9", Days: []string{"t"}}, {At: "9", From: 1},
	} {
		if _, err := schedule.Tidy(bad, now); api.KindOf(err) != api.Invalid {
			t.Errorf("%+v gave %v", bad, err)
		}
	}
}
