package linediff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/linediff"
)

// patched applies hunks as a strict patch program would.
func patched(t *rapid.T, before string, hunks []api.Hunk) string {
	old, at := slices.Collect(strings.Lines(before)), 0
	var made []string
	for _, hunk := range hunks {
		if made, at = append(made, old[at:hunk.From-1]...), hunk.From-1; len(made) != hunk.To-1 {
			t.Fatalf("a hunk says that it starts at the new line %d, not %d", hunk.To, len(made)+1)
		}
		for _, line := range hunk.Lines {
			if line.Change != api.LineRemoved {
				made = append(made, line.Text)
			}
			if line.Change != api.LineAdded {
				if at++; old[at-1] != line.Text {
					t.Fatalf("line %d is %q, not %q", at, old[at-1], line.Text)
				}
			}
		}
	}
	return strings.Join(append(made, old[at:]...), "")
}

func TestHunksTurnOneTextIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds, least := rapid.SampledFrom([]int{2, 20, 900}).Draw(t, "kinds"), rapid.SampledFrom([]int{0, 300}).Draw(t, "least")
		line := rapid.Custom(func(t *rapid.T) string {
			return fmt.Sprint(rapid.IntRange(0, kinds).Draw(t, "line"), rapid.SampledFrom([]string{"\n", "\n", "\r\n", ""}).Draw(t, "end"))
		})
		lines := rapid.SliceOfN(line, least, 400)
		before, after := strings.Join(lines.Draw(t, "before"), ""), strings.Join(lines.Draw(t, "after"), "")
		hunks, cut := linediff.Compare(before, after).Hunks(rapid.IntRange(0, 4).Draw(t, "context"), 1000)
		if got := patched(t, before, hunks); got != after || cut {
			t.Fatalf("got %q, cut %v", got, cut)
		}
	})
}

func TestManyScatteredChangesStaySmall(t *testing.T) {
	var before, after strings.Builder
	for number := range 20_000 {
		fmt.Fprintf(&before, "row %d\n}\n", number)
		if number%10 == 0 {
			number = -number - 1
		}
		fmt.Fprintf(&after, "row %d\n}\n", number)
	}
	diff := linediff.Compare(before.String(), after.String())
	if got, want := diff.Count(), (api.LineCount{Added: 2000, Removed: 2000}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if hunks, cut := diff.Hunks(3, 21); len(hunks) != 3 || !cut {
		t.Errorf("21 lines gave %d hunks, cut %v", len(hunks), cut)
	}
}
